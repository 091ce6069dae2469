#pragma once

#include <string>
#include <vector>

#include "analysis/models/measured_steps.hpp"
#include "model/machine.hpp"

// The files of catalogue/, which the program carries.

namespace scalelab {

/// Machines as their datasheets have them: GPUs, then CPUs, each by name.
const std::vector<Machine>& catalogue();

/// A line for each.
std::string describe_catalogue();

/// A catalogue's name, or else a machine file, or a study folder that has one. Throws an InputError.
Machine find_machine(const std::string& name);

/// Null unless the catalogue has exactly this model.
const Processor* datasheet_of(const std::string& model, DeviceKind device);

const std::optional<Processor>& processor_of(const Machine& machine, DeviceKind device);

/// The probe of the H100 and its host on which `shipped_steps` were measured.
const Machine& shipped_probe();
std::vector<MeasuredStep> shipped_steps(const Workload& workload);

}  // namespace scalelab

#pragma once

#include "model/machine.hpp"

// What is set up wrongly, and the cure. Pure functions, so that any machine's case can be tested anywhere.

namespace scalelab::probe {

struct CpuSetup {
  /// Highway's name for the widest that the CPU has.
  std::string instruction_set;
  /// The value of OPENBLAS_CORETYPE.
  std::optional<std::string> forced_blas_kernel;
  /// What the control group allows: the cores to run on, and the processor time, in cores.
  int usable_cores = 1;
  std::optional<double> quota;
  std::string governor;
  /// The largest share of the time for which other programs kept a thread from its core.
  double contention = 0;
};

std::vector<Warning> cpu_faults(const Processor& cpu, const CpuSetup& setup);

struct GpuSetup {
  int other_programs = 0;
  std::optional<std::string> throttled;
};

std::vector<Warning> gpu_faults(const Processor& gpu, const GpuSetup& setup);

}  // namespace scalelab::probe

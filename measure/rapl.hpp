#pragma once

#include "core/files.hpp"
#include "measure/energy.hpp"

namespace scalelab {

/// The meters of this node's processor packages ("cpu") and of their memory ("dram"), from Linux's powercap
/// folder. Each part has at least one, which may read nothing. `root` is for tests.
std::vector<EnergyMeter> rapl_meters(const Path& root = "/");

}  // namespace scalelab

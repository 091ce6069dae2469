#pragma once

#include "core/cost.hpp"
#include "core/device.hpp"
#include "workloads/lj/setup.hpp"

namespace scalelab::lj {

/// The cost is that of evenly spread atoms at about the temperature of the generated problem.
StepCost dynamics_cost(const Setup& setup, DeviceKind device, int ranks);

}  // namespace scalelab::lj

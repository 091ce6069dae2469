#pragma once

#include "core/workload.hpp"
#include "workloads/lj/setup.hpp"

namespace scalelab::lj {

/// Collective. One rank's share of the problem.
std::unique_ptr<Instance> make_dynamics(const Setup& setup, Communicator& world);
MemoryNeed dynamics_memory(const Setup& setup, const Layout& layout);

}  // namespace scalelab::lj

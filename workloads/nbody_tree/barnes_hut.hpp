#pragma once

#include "core/precision.hpp"
#include "core/workload.hpp"
#include "workloads/nbody/state.hpp"

namespace scalelab::nbody {

MemoryNeed barnes_hut_memory(Index bodies, Index steps, double theta, Precision precision,
                             const Layout& layout);
std::unique_ptr<Instance> make_barnes_hut(const Setup& setup, double theta, Precision precision,
                                          bool overlaps, Communicator& world);

}  // namespace scalelab::nbody

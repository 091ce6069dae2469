#pragma once

#include "core/communicator.hpp"
#include "core/workload.hpp"
#include "workloads/search_keys/key_input.hpp"

namespace scalelab::keys {

MemoryNeed routed_search_memory(const KeyInput& input, int ranks);

/// Queries travel to the rank whose keys decide them, and their positions travel back.
std::unique_ptr<Instance> make_routed_search(const KeyInput& input, Communicator& world);

}  // namespace scalelab::keys

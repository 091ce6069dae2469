#pragma once

#include "core/communicator.hpp"
#include "core/workload.hpp"
#include "workloads/search_keys/key_input.hpp"

namespace scalelab::keys {

/// The rounds that are under way at once, which is also the fewest of a step. `queries` are those of all
/// ranks.
Index rounds_in_flight(Index queries, DeviceKind device, int ranks);

MemoryNeed routed_search_memory(const KeyInput& input, const Layout& layout);

/// Queries travel to the rank whose keys decide them, and their positions travel back.
std::unique_ptr<Instance> make_routed_search(const KeyInput& input, Communicator& world);

}  // namespace scalelab::keys

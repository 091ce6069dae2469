#pragma once

#include <span>

#include "core/group.hpp"
#include "core/workload.hpp"
#include "kernels/keys/tree_layout.hpp"

namespace scalelab::keys {

/// One rank's share, on the host. The keys are its range of a BlockPartition.
struct LocalPositions {
  std::span<const Key> keys;
  std::span<const Key> queries;
  std::span<const Index> positions;
};

/// Collective. Proves every position p right, without searching: key p - 1 is below the query, and key p is
/// not.
Findings check_positions(Index all_keys, const LocalPositions& local, Group& world);

double position_check_bytes(Index own_queries);

}  // namespace scalelab::keys

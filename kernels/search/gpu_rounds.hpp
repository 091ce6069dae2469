#pragma once

#include <vector>

#include "kernels/search/gpu_layout.hpp"

namespace scalelab::search {

/// Which of a round's positions become a query's candidates.
enum class Pick { all, best_of_runs, passing };

/// A pass over some positions of the shard, after which the thresholds are brought up to date, and the lists
/// too unless it is a sample. A round that begins at 0 starts the lists afresh.
struct Round {
  Range positions;
  Pick pick;
  /// Whether the shards share the bounds that the round before has left.
  bool shares_bounds = false;
};

/// With fewer runs, too many of the k nearest would share one.
constexpr Index fewest_runs(Index k) { return 4 * k; }
inline constexpr int most_runs = 512;

/// The rounds depend on the sizes alone, so the host never waits for the device. All shards have the same
/// rounds, of which a smaller shard's last may be empty.
std::vector<Round> plan_rounds(const ShardShape& shape);
/// How many of those rounds share bounds. It takes no longer for a huge shard.
Index rounds_that_share(ShardShape shape);

}  // namespace scalelab::search

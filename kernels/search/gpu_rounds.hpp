#pragma once

#include <vector>

#include "kernels/search/gpu_layout.hpp"

namespace scalelab::search {

/// Which of a round's positions become a query's candidates.
enum class Pick { all, best_of_runs, passing };

/// A pass over some positions of the shard, after which the lists and the thresholds are brought up to date.
/// A round that begins at 0 starts the lists afresh.
struct Round {
  Range positions;
  Pick pick;
};

/// With fewer runs, too many of the k nearest would share one.
constexpr Index fewest_runs(Index k) { return 4 * k; }

/// The rounds depend on the sizes alone, so the host never waits for the device.
std::vector<Round> plan_rounds(const ShardShape& shape);

}  // namespace scalelab::search

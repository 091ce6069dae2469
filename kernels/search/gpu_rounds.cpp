#include "kernels/search/gpu_rounds.hpp"

namespace scalelab::search {
namespace {

/// A sample of one part in n gives thresholds that about n k vectors pass. Scoring it costs less than growing
/// rounds would, each with a selection of its own.
constexpr Index rows_over_sample(Index k) { return std::min<Index>(16, 160 / k); }
/// A larger k needs too large a sample. In longer vectors the filter's margin lets several times as many
/// pass.
constexpr bool suits_a_sample(const ShardShape& shape) { return shape.k <= 32 && shape.dim <= 1024; }

/// Each round ends this many times further into the shard than the one before, and so brings each query
/// about (growth - 1) k candidates. For a small k, a further round costs more than the candidates it saves.
constexpr Index round_growth(Index k) { return k < 64 ? 4 : 2; }

/// Shared bounds spare most of a round's candidates, and cost about as much as this many of them.
constexpr Index fewest_candidates_to_share = 500'000;

/// A round that doubles what has been seen brings a batch of queries about this many candidates.
Index neighbours_of_batch(const ShardShape& shape) {
  return std::min(shape.queries, GpuLayout(shape).batch) * shape.k;
}

bool gains_from_sharing(const ShardShape& shape, Index seen, Index positions) {
  return shape.shards > 1 && neighbours_of_batch(shape) * positions / seen >= fewest_candidates_to_share;
}

}  // namespace

std::vector<Round> plan_rounds(const ShardShape& shape) {
  const Index rows = shape.largest_shard;
  const Index longest = GpuLayout(shape).longest_round;
  std::vector<Round> rounds{{{0, std::min(rows, round_up(shape.k, tile_vectors))}, Pick::all}};
  if (suits_a_sample(shape)) {
    const Index sampled = std::min(rows, longest);
    const Index tiles = std::max(fewest_runs(shape.k), sampled / rows_over_sample(shape.k) / tile_vectors);
    if (4 * tiles * tile_vectors <= rows)
      rounds = {{{0, tiles * tile_vectors}, Pick::best_of_runs}, {{0, sampled}, Pick::passing}};
  }
  for (Index done = rounds.back().positions.end; done < rows; done = rounds.back().positions.end)
    rounds.push_back({{done, std::min({rows, done * round_growth(shape.k), done + longest})}, Pick::passing});

  for (std::size_t i = 1; i < rounds.size(); ++i)
    rounds[i].shares_bounds =
        gains_from_sharing(shape, rounds[i - 1].positions.end, rounds[i].positions.size());
  rounds.back().positions.end = shape.ids.size();
  return rounds;
}

Index rounds_that_share(ShardShape shape) {
  // Further into the shard, even the longest round brings too few candidates.
  const Index reach =
      GpuLayout(shape).longest_round * (3 + neighbours_of_batch(shape) / fewest_candidates_to_share);
  shape.largest_shard = std::min(shape.largest_shard, reach);
  shape.ids = {0, shape.largest_shard};
  return std::ranges::count_if(plan_rounds(shape), &Round::shares_bounds);
}

}  // namespace scalelab::search

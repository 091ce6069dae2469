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

}  // namespace

std::vector<Round> plan_rounds(const ShardShape& shape) {
  const Index rows = shape.ids.size();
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
  return rounds;
}

}  // namespace scalelab::search

#include "decomposition/ring_plan.hpp"

#include "decomposition/partition.hpp"

namespace scalelab {
namespace {

Range first_half(Index size) { return {0, size / 2}; }
Range second_half(Index size) { return {size / 2, size}; }

/// Opposite ranks of an even ring visit each other, so each takes half of the lower rank's bodies.
RingPairs pairs_with_visitor(Index own, Index visiting, bool is_opposite, bool is_lower) {
  if (!is_opposite) return {{0, own}, {0, visiting}};
  return is_lower ? RingPairs{first_half(own), {0, visiting}} : RingPairs{{0, own}, second_half(visiting)};
}

}  // namespace

std::vector<RingStage> ring_plan(Index bodies, int ranks, int rank) {
  const auto at = [&](int offset) { return (rank + offset + ranks) % ranks; };
  const auto size_at = [&](int offset) { return BlockPartition(bodies, ranks).range(at(offset)).size(); };
  // Sends the data of the block at `sent` a `distance` to the right, as every rank does.
  const auto shift = [&](int sent, int distance) {
    return Exchange{{{at(distance), 0, size_at(sent)}}, {{at(-distance), 0, size_at(sent - distance)}}};
  };
  const Index own = size_at(0);
  if (ranks == 1) return {{rank, own, {{{0, own}, {0, own}, true}}}};

  const int visits = ranks / 2;
  std::vector<RingStage> stages;
  stages.push_back(
      {.block = rank,
       .block_size = own,
       .pairs = {{first_half(own), first_half(own), true}, {second_half(own), second_half(own), true}},
       .bodies = shift(0, 1)});
  for (int visit = 1; visit <= visits; ++visit) {
    stages.push_back({.block = at(-visit),
                      .block_size = size_at(-visit),
                      .pairs = {pairs_with_visitor(own, size_at(-visit), 2 * visit == ranks, rank < visits)},
                      .bodies = visit < visits ? shift(-visit, 1) : Exchange{},
                      .reactions = visit > 1 ? shift(1 - visit, 1) : Exchange{}});
  }
  stages.push_back({.block = rank,
                    .block_size = own,
                    .pairs = {{first_half(own), second_half(own)}},
                    .reactions = shift(-visits, -visits)});
  return stages;
}

}  // namespace scalelab

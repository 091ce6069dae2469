#include "decomposition/merge_plan.hpp"

#include "decomposition/partition.hpp"

namespace scalelab {

Index MergePlan::most_received() const {
  Index most = 0;
  for (const Round& round : rounds) most = std::max(most, round.received);
  return most;
}

MergePlan plan_merge(Index items, int ranks, int rank) {
  const BlockPartition blocks(items, ranks);
  MergePlan plan{.own = blocks.range(rank)};
  // The places that the blocks of this rank and the next ones, `count` in all, take up.
  const auto places_of = [&](int count) {
    const int end = rank + count;
    return (end < ranks ? 0 : items) + blocks.range(end % ranks).begin - plan.own.begin;
  };
  for (int held = ranks; held > 1;) {
    const int kept = (held + 1) / 2;
    plan.rounds.push_back({.to = (rank + kept) % ranks,
                           .sent = {places_of(kept), places_of(held)},
                           .from = (rank + ranks - kept) % ranks,
                           .received = places_of(held - kept)});
    held = kept;
  }
  return plan;
}

}  // namespace scalelab

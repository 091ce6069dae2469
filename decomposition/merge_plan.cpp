#include "decomposition/merge_plan.hpp"

#include "decomposition/partition.hpp"

namespace scalelab {

Exchange MergePlan::Round::exchange(Index width) const {
  Exchange wide = messages;
  for (std::vector<Message>* side : {&wide.sends, &wide.receives}) {
    for (Message& message : *side) message = {message.peer, message.offset * width, message.count * width};
  }
  return wide;
}

Index MergePlan::most_received() const {
  Index most = 0;
  for (const Round& round : rounds) most = std::max(most, round.received());
  return most;
}

MergePlan plan_merge(Index items, int ranks, int rank) {
  const BlockPartition blocks(items, ranks);
  const auto items_of = [&](Range team) {
    return Range{blocks.range(team.begin).begin, blocks.range(team.end - 1).end};
  };
  MergePlan plan{.own = blocks.range(rank)};
  for (Range team{0, ranks}; team.size() > 1;) {
    const Index parts = std::min<Index>(team.size(), merge_fan_out);
    const BlockPartition split(team.size(), parts);
    const auto part_at = [&](Index part) {
      return Range{team.begin + split.range(part).begin, team.begin + split.range(part).end};
    };
    const Range own = part_at(split.owner(rank - team.begin));
    MergePlan::Round& round = plan.rounds.emplace_back(MergePlan::Round{.kept = items_of(own)});

    // The old team's ranks are dealt out in turn to the members of each new one.
    for (Index part = 0; part < parts; ++part) {
      const Range other = part_at(part);
      if (other == own) continue;
      const Index peer = other.begin + (rank - team.begin) % other.size();
      round.messages.sends.push_back({narrow<int>(peer), items_of(other).begin, items_of(other).size()});
    }
    for (Index peer = team.begin + rank - own.begin; peer < team.end; peer += own.size()) {
      if (!own.contains(peer))
        round.messages.receives.push_back({narrow<int>(peer), round.received(), round.kept.size()});
    }
    team = own;
  }
  return plan;
}

}  // namespace scalelab

#pragma once

#include <vector>

#include "core/exchange.hpp"

namespace scalelab {

/// How ranks that each hold a partial result for every item merge them, so that each ends with the whole
/// results of its own block of items: a reduce-scatter. In each round a *team* of consecutive ranks, at first
/// all, splits into at most `merge_fan_out` smaller ones. A rank keeps the items of its new team, and sends
/// those of each other team to one of its members. So it sends each item that is not its own once.
struct MergePlan {
  struct Round {
    /// Its offsets count items. What arrives lands in a second buffer, one message after another.
    Exchange messages;
    /// The items that the rank still holds afterwards. Each message that arrives has a part of all of them.
    Range kept;

    Index received() const { return std::ssize(messages.receives) * kept.size(); }
    /// The exchange of items of `width` elements.
    Exchange exchange(Index width) const;
  };

  Range own;
  std::vector<Round> rounds;

  Index most_received() const;
};

/// So many messages travel together in about the time of one, and each further round costs a latency.
inline constexpr int merge_fan_out = 8;

MergePlan plan_merge(Index items, int ranks, int rank);

}  // namespace scalelab

#pragma once

#include <span>

#include "core/exchange.hpp"

// Each rank has questions for the others, sorted into one *bucket* for each. They travel to a landing buffer,
// and the answers return to the places that the questions left. A rank's own bucket stays where it is. Where
// more would arrive than a landing buffer holds, every bucket is cut into the same number of *rounds*.

namespace scalelab {

/// How many questions this rank has for each rank, and how many each has for it.
struct BucketCounts {
  std::span<const Index> outgoing;
  std::span<const Index> incoming;
};

struct RoundTrip {
  /// The questions go from the buckets to the landing buffer.
  Exchange out;
  /// The same messages the other way.
  Exchange back;
  /// How much of the landing buffer is filled.
  Index arrivals = 0;
  /// This round's part of the rank's own bucket.
  Range own;
};

/// What a round brings a rank at most, if all rounds together bring it no more than `share` for each. Every
/// sender may round up.
constexpr Index landing_size(Index share, int ranks) { return share + ranks - 1; }

RoundTrip plan_round_trip(BucketCounts counts, int rank, Index round, Index rounds);

}  // namespace scalelab

#include "decomposition/round_trip_plan.hpp"

#include <numeric>

#include "decomposition/partition.hpp"

namespace scalelab {

Index rounds_needed(BucketCounts counts, int rank, Index share) {
  const Index arrivals =
      std::accumulate(counts.incoming.begin(), counts.incoming.end(), Index{0}) - counts.incoming[rank];
  return std::max<Index>(1, ceil_div(arrivals, share));
}

RoundTrip plan_round_trip(BucketCounts counts, int rank, Index round, Index rounds) {
  RoundTrip trip;
  Index bucket_begin = 0;
  for (int peer = 0; peer < std::ssize(counts.outgoing); ++peer) {
    const Range leaving = BlockPartition(counts.outgoing[peer], rounds).range(round);
    if (peer == rank) {
      trip.own = {bucket_begin + leaving.begin, bucket_begin + leaving.end};
    } else {
      const Index arriving = BlockPartition(counts.incoming[peer], rounds).range(round).size();
      trip.out.sends.push_back({peer, bucket_begin + leaving.begin, leaving.size()});
      trip.out.receives.push_back({peer, trip.arrivals, arriving});
      trip.arrivals += arriving;
    }
    bucket_begin += counts.outgoing[peer];
  }
  trip.back = {.sends = trip.out.receives, .receives = trip.out.sends};
  return trip;
}

}  // namespace scalelab

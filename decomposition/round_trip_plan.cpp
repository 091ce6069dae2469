#include "decomposition/round_trip_plan.hpp"

#include "decomposition/partition.hpp"

namespace scalelab {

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

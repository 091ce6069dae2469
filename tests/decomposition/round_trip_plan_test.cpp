#include "decomposition/round_trip_plan.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <numeric>

#include "core/random.hpp"

namespace scalelab::round_trip_plan_test {
namespace {

using CountTable = std::vector<std::vector<Index>>;

/// Every message has its match, no landing buffer overflows, and each question is dealt with once.
void expect_sound_trips(int ranks, Index share, const std::function<int(Index)>& owner_of) {
  CountTable outgoing(ranks, std::vector<Index>(ranks));
  CountTable incoming = outgoing;
  for (Index question = 0; question < ranks * share; ++question) {
    ++outgoing[question / share][owner_of(question)];
    ++incoming[owner_of(question)][question / share];
  }
  Index rounds = 1;
  for (int rank = 0; rank < ranks; ++rank) {
    const Index arrivals = std::reduce(incoming[rank].begin(), incoming[rank].end()) - incoming[rank][rank];
    rounds = std::max(rounds, ceil_div(arrivals, share));
  }

  std::vector<int> visits(ranks * share);
  for (Index round = 0; round < rounds; ++round) {
    CountTable unmatched(ranks, std::vector<Index>(ranks));
    for (int rank = 0; rank < ranks; ++rank) {
      const RoundTrip trip = plan_round_trip({outgoing[rank], incoming[rank]}, rank, round, rounds);
      for (Index i = trip.own.begin; i < trip.own.end; ++i) ++visits[rank * share + i];
      for (const Message& send : trip.out.sends) {
        unmatched[rank][send.peer] += send.count;
        for (Index i = 0; i < send.count; ++i) ++visits[rank * share + send.offset + i];
      }
      Index landed = 0;
      for (const Message& receive : trip.out.receives) {
        unmatched[receive.peer][rank] -= receive.count;
        ASSERT_EQ(receive.offset, landed);
        landed += receive.count;
      }
      ASSERT_EQ(trip.arrivals, landed);
      ASSERT_LE(landed, landing_size(share, ranks));
    }
    ASSERT_EQ(unmatched, CountTable(ranks, std::vector<Index>(ranks)));
  }
  EXPECT_EQ(visits, std::vector(visits.size(), 1));
}

TEST(RoundTripPlan, IsSoundForEvenAndSkewedTraffic) {
  for (int ranks = 1; ranks <= 64; ++ranks) {
    SCOPED_TRACE(ranks);
    expect_sound_trips(ranks, 37,
                       [&](Index question) { return static_cast<int>(mix_bits(question) % ranks); });
    expect_sound_trips(ranks, 37, [&](Index /*question*/) { return ranks / 2; });
  }
  expect_sound_trips(1201, 500, [](Index question) { return static_cast<int>(mix_bits(question) % 1201); });
}

}  // namespace
}  // namespace scalelab::round_trip_plan_test

#include "decomposition/merge_plan.hpp"

#include <gtest/gtest.h>

#include <map>

#include "core/random.hpp"
#include "decomposition/partition.hpp"

namespace scalelab::merge_plan_test {
namespace {

using Sums = std::vector<std::uint64_t>;
/// The messages of a round by their sender and receiver.
using Post = std::map<std::pair<int, int>, Sums>;

void send(const MergePlan::Round& round, int rank, const Sums& held, Post& post) {
  ASSERT_LT(round.messages.sends.size(), merge_fan_out);
  for (const auto [peer, offset, count] : round.messages.sends)
    ASSERT_TRUE(post.try_emplace({rank, peer}, held.begin() + offset, held.begin() + offset + count).second);
}

void receive(const MergePlan::Round& round, int rank, Sums& held, Post& post) {
  Index landed = 0;
  for (const auto [peer, offset, count] : round.messages.receives) {
    const auto message = post.extract({peer, rank});
    ASSERT_TRUE(message);
    ASSERT_EQ(std::ssize(message.mapped()), count);
    ASSERT_EQ(count, round.kept.size());
    ASSERT_EQ(offset, std::exchange(landed, landed + count));
    for (Index i = 0; i < count; ++i) held[round.kept.begin + i] += message.mapped()[i];
  }
  ASSERT_EQ(round.received(), landed);
}

/// Plays the plan with sums in place of lists. A part that is lost, doubled or merged into the wrong item
/// changes the sum.
void expect_complete_merge(Index items, int ranks) {
  SCOPED_TRACE(testing::Message() << items << " items on " << ranks << " ranks");
  std::vector<MergePlan> plans;
  std::vector<Sums> held(ranks, Sums(items));
  Sums totals(items);
  for (int rank = 0; rank < ranks; ++rank) {
    plans.push_back(plan_merge(items, ranks, rank));
    ASSERT_EQ(plans[rank].own, BlockPartition(items, ranks).range(rank));
    for (Index item = 0; item < items; ++item)
      totals[item] += held[rank][item] = RandomStream(rank, 0).bits(item);
  }

  for (Index merged = 1, round = 0; merged < ranks; merged *= merge_fan_out, ++round) {
    Post post;
    for (int rank = 0; rank < ranks; ++rank) {
      if (round < std::ssize(plans[rank].rounds)) send(plans[rank].rounds[round], rank, held[rank], post);
    }
    for (int rank = 0; rank < ranks; ++rank) {
      if (round < std::ssize(plans[rank].rounds)) receive(plans[rank].rounds[round], rank, held[rank], post);
    }
    ASSERT_TRUE(post.empty());
  }
  for (int rank = 0; rank < ranks; ++rank) {
    const Range own = plans[rank].own;
    ASSERT_TRUE(
        std::equal(totals.begin() + own.begin, totals.begin() + own.end, held[rank].begin() + own.begin));
    Index sent = 0;
    for (const MergePlan::Round& round : plans[rank].rounds) {
      ASSERT_LE(round.received(), plans[rank].most_received());
      for (const Message& message : round.messages.sends) sent += message.count;
    }
    ASSERT_EQ(sent, items - own.size());
  }
}

TEST(MergePlan, MergesEveryPartOnceOnUpTo64Ranks) {
  for (int ranks = 1; ranks <= 64; ++ranks) {
    for (const Index items : {1, 2, 7, 64, 101, 1000}) expect_complete_merge(items, ranks);
  }
}

TEST(MergePlan, MergesEveryPartOnceOnThousandsOfRanks) {
  for (const int ranks : {1000, 2048, 2049, 4099}) {
    for (const Index items : {3, 2500}) expect_complete_merge(items, ranks);
  }
}

TEST(MergePlan, ExchangesCountPast32Bits) {
  const Exchange exchange = plan_merge(Index{1} << 30, 2, 0).rounds.at(0).exchange(1024);
  const Index half = Index{1} << 39;
  EXPECT_EQ(exchange.sends, (std::vector<Message>{{1, half, half}}));
  EXPECT_EQ(exchange.receives, (std::vector<Message>{{1, 0, half}}));
}

}  // namespace
}  // namespace scalelab::merge_plan_test

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

#include "core/random.hpp"
#include "core/run_options.hpp"
#include "tests/support/cost_check.hpp"
#include "tests/support/solve.hpp"
#include "workloads/search_keys/key_input.hpp"
#include "workloads/search_keys/routed_search.hpp"
#include "workloads/search_keys/search_keys.hpp"

namespace scalelab::test::search_keys_test {
namespace {

using keys::Key;
using keys::largest_key;
using Keys = std::vector<Key>;

Arguments search_of(const Keys& keys, const Keys& queries) {
  return {"search-keys", "--input", shared_file("keys.txt", fmt::format("{}\n", fmt::join(keys, "\n"))),
          shared_file("queries.txt", fmt::format("{}\n", fmt::join(queries, "\n")))};
}

Solution expect_lower_bounds(const Keys& keys, const Keys& queries) {
  std::vector<double> expected;
  for (const Key query : queries)
    expected.push_back(static_cast<double>(std::ranges::lower_bound(keys, query) - keys.begin()));
  Solution solution = solve(search_of(keys, queries));
  EXPECT_EQ(solution.output.values, expected);
  return solution;
}

Keys around(const Keys& keys) {
  Keys queries{largest_key, 0};
  for (const Key key : keys) queries.insert(queries.end(), {key + 1, key, key - 1});
  return queries;
}

TEST(SearchKeys, TellsApartKeysThatOneDoubleWouldHold) {
  Keys keys{0};
  for (Key below = 400; below > 0; below -= 2) keys.push_back(largest_key - below);
  keys.push_back(largest_key);
  expect_lower_bounds(keys, around(keys));
}

TEST(SearchKeys, FindsTheFirstOfDuplicatesThatStraddleRanks) {
  Keys keys{3, 4};
  keys.resize(150, 9);
  keys.resize(160, 11);
  keys.resize(240, largest_key);
  const Solution solution = expect_lower_bounds(keys, {9, 10, 11, 12, largest_key, 0, 8});
  EXPECT_EQ(solution.result("queries_present"), 3);
}

TEST(SearchKeys, WorksWithEmptyRanks) {
  expect_lower_bounds({5}, around({5}));
  expect_lower_bounds({0, 7}, {8});
}

TEST(SearchKeys, SkewedQueriesTravelInRounds) {
  Keys keys(500);
  for (Index i = 0; i < std::ssize(keys); ++i) keys[i] = mix_bits(i) >> (i % 64);
  std::ranges::sort(keys);
  Keys queries(1201);
  for (Index i = 0; i < std::ssize(queries); ++i)
    queries[i] = i % 100 == 0 ? keys[i % 499] : keys[499 - i % 50];
  const Solution solution = expect_lower_bounds(keys, queries);
  EXPECT_EQ(solution.measurement.findings.details.at("rounds"), std::to_string(world().size() - 1));
}

/// The fewest queries, in powers of two for each rank, that have two rounds under way at once.
Index queries_for_two_rounds() {
  Index queries = world().size();
  while (keys::rounds_in_flight(queries, world().device().kind(), world().size()) < 2) queries *= 2;
  return queries;
}

TEST(SearchKeys, RoundsTakeTurnsInTheLandings) {
  // The first rank has the only key, and so owns more than half of the queries.
  const Solution solution =
      solve({"search-keys", "--size", "1", "--queries", std::to_string(queries_for_two_rounds())});
  EXPECT_TRUE(solution.check().passed());
  EXPECT_GE(std::stoi(solution.measurement.findings.details.at("rounds")), world().size() - 1);
}

TEST(SearchKeys, GeneratesTheSameSortedProblemOnAnyRankCount) {
  // On the CPU, enough for several pieces of the search and of the check.
  const Arguments arguments{"search-keys", "--size", "100003", "--queries", on_gpu() ? "20011" : "600011",
                            "--steps",     "2"};
  const keys::KeyInput input(describe(arguments).options);
  Keys keys(input.keys());
  Keys queries(input.queries());
  input.load_keys(0, keys);
  input.load_queries(0, queries);
  ASSERT_TRUE(std::ranges::is_sorted(keys));

  const Solution solution = solve(arguments);
  ASSERT_EQ(solution.output.rows, input.queries());
  Index wrong = 0;
  for (Index i = 0; i < input.queries(); ++i) {
    const auto expected = static_cast<double>(std::ranges::lower_bound(keys, queries[i]) - keys.begin());
    wrong += static_cast<Index>(solution.output.values[i] != expected);
  }
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(solution.result("queries_present"), ceil_div(input.queries(), 2));
}

TEST(SearchKeys, SendsEachForeignQueryOutAndBack) {
  const Index ranks = world().size();
  Keys keys;
  Keys queries;
  for (Index rank = 0; rank < ranks; ++rank) keys.push_back(rank);
  for (Index rank = 0; rank < ranks; ++rank) queries.insert(queries.end(), keys.begin(), keys.end());
  const Solution solution = expect_lower_bounds(keys, queries);
  const Index count_bytes = ranks == 1 ? 0 : 8 * (2 * ranks - 1);
  for (const RankActivity& rank : solution.measurement.activity)
    EXPECT_EQ(rank.bytes_sent, count_bytes + 16 * (ranks - 1));
}

TEST(SearchKeys, OneCorruptedPositionFailsTheCheck) {
  if (on_gpu()) GTEST_SKIP() << "for the CPU";
  // Twelve keys, so that at most rank counts the right position, 6, is a rank's first.
  const Arguments arguments = search_of({0, 1, 2, 3, 4, 5, 8, 8, 8, 8, 8, 9}, Keys(12, 8));
  for (const Index position : {6, 5, 7, 0, 11, 12, 13, -1}) {
    const Check check = check_after_tampering(arguments, [&](std::span<std::byte> bytes) {
      std::memcpy(bytes.last(sizeof position).data(), &position, sizeof position);
    });
    EXPECT_EQ(check.passed(), position == 6) << position;
  }
}

TEST(SearchKeys, RefusesUnsortedKeysWithTheFirstPositionOutOfOrder) {
  EXPECT_THAT(
      [] {
        solve(search_of({1, 2, 3, 4, 5, 9, 8, 9, 10, 11, 12, 0}, {1}));
      },
      all_refuse_with("not sorted: 8 at position 6 (counting from 0) follows 9"));
}

TEST(SearchKeys, WeakScalingGrowsKeysAndQueries) {
  const Problem problem = describe({"search-keys", "--size", "1000"});
  const auto workload = make_search_keys();
  const Problem grown = describe_problem(*workload, workload->grow(problem, 3, WeakRule::work));
  EXPECT_EQ(grown.size, 3000);
  EXPECT_EQ(grown.work, 3 * problem.work);
}

TEST(SearchKeys, KeepsToItsMemoryEstimate) {
  EXPECT_NEAR(memory_over_estimate({"search-keys", "--size", "100000"}), 1, 0.01);
}

TEST(SearchKeys, SendsAboutWhatItsCostSays) {
  for (const Index queries : {Index{25000}, queries_for_two_rounds()}) {
    const Solution solution =
        expect_traffic_as_costed({"search-keys", "--size", "100000", "--queries", std::to_string(queries)},
                                 {.messages = 1.001, .bytes = 1.03});
    EXPECT_TRUE(solution.check().passed());
  }
}

}  // namespace
}  // namespace scalelab::test::search_keys_test

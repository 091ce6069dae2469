#include <cmath>
#include <cstring>

#include "kernels/search/neighbour.hpp"
#include "tests/support/cost_check.hpp"
#include "tests/support/solve.hpp"
#include "workloads/builtin.hpp"

namespace scalelab::test::search_test {
namespace {

using search::Neighbour;

Arguments search_in(const Matrix& base, const Matrix& queries, Index k,
                    const std::string& precision = "f32") {
  return {"search",
          "--input",
          shared_npy("base.npy", base),
          shared_npy("queries.npy", queries),
          "--k",
          std::to_string(k),
          "--precision",
          precision};
}

std::vector<double> plain_ids(const Matrix& base, const Matrix& queries, Index k) {
  std::vector<double> ids;
  for (Index q = 0; q < queries.rows; ++q) {
    const auto query = std::span(queries.values).subspan(q * queries.columns, queries.columns);
    for (const Neighbour& found : search::reference_nearest<double>(base.values, query, k)) {
      ids.push_back(static_cast<double>(found.id));
    }
  }
  return ids;
}

void expect_plain_ids(const Matrix& base, const Matrix& queries, Index k, const std::string& precision) {
  const Solution solution = solve(search_in(base, queries, k, precision));
  EXPECT_EQ(solution.output.columns, k);
  EXPECT_EQ(solution.output.values, plain_ids(base, queries, k))
      << base.rows << " x " << base.columns << ", " << queries.rows << " queries, k = " << k;
}

template <class Change>
Matrix changed(Matrix matrix, const Change& change) {
  for (double& value : matrix.values) value = change(value);
  return matrix;
}

/// The check after `change` has had the last rank's lists.
Check check_changed_lists(const Arguments& arguments,
                          const std::function<void(std::span<Neighbour>)>& change) {
  return check_after_tampering(arguments, [&](std::span<std::byte> bytes) {
    std::vector<Neighbour> lists(bytes.size() / sizeof(Neighbour));
    std::memcpy(lists.data(), bytes.data(), bytes.size());
    change(lists);
    std::memcpy(bytes.data(), lists.data(), bytes.size());
  });
}

TEST(Search, MatchesThePlainSearchForAwkwardSizes) {
  for (const auto [base, dim, queries, k] :
       {std::array<Index, 4>{1, 1, 1, 1}, {3, 2, 7, 3}, {1031, 7, 5, 1024}, {2003, 37, 61, 10}}) {
    expect_plain_ids(random_matrix(base, dim, 1), random_matrix(queries, dim, 2), k,
                     dim == 7 ? "f64" : "f32");
  }
}

TEST(Search, TiesAcrossRanksGoToTheLowerId) {
  const auto sign = [](double value) { return value < 0 ? -1 : 1; };
  expect_plain_ids(changed(random_matrix(900, 3, 1), sign), changed(random_matrix(9, 3, 2), sign), 200,
                   "f32");
}

TEST(Search, IsExactWhereTheExpandedSquareCancels) {
  const auto far = [](double value) { return 1e12 + value; };
  expect_plain_ids(changed(random_matrix(1500, 16, 1), far), changed(random_matrix(9, 16, 2), far), 10,
                   "f64");
}

TEST(Search, SinglePrecisionRoundsFloat64InputAndSaysSo) {
  const Matrix base{2, 1, {1 + 1e-9, 1}};
  const Matrix origin{1, 1, {0}};
  const Solution rounded = solve(search_in(base, origin, 2, "f32"));
  EXPECT_THAT(rounded.output.values, testing::ElementsAre(0, 1));
  EXPECT_THAT(rounded.measurement.findings.details.at("input"), testing::HasSubstr("rounded to f32"));
  const Solution whole = solve(search_in(base, origin, 2, "f64"));
  EXPECT_THAT(whole.output.values, testing::ElementsAre(1, 0));
  EXPECT_FALSE(whole.measurement.findings.details.contains("input"));
}

TEST(Search, GeneratesTheSameProblemOnAnyRankCount) {
  const Arguments arguments{"search", "--size", "1201", "--dim", "6", "--queries", "8209", "--k", "3"};
  const Solution together = solve(arguments);
  ASSERT_TRUE(together.check().passed());
  EXPECT_EQ(together.output.values, solve_alone(arguments).output.values);
  Index sent = 0;
  for (const RankActivity& rank : together.measurement.activity) sent += rank.bytes_sent;
  EXPECT_EQ(sent, bytes_of<Neighbour> * 8209 * 3 * (world().size() - 1));
}

/// Only GPUs share bounds, and only for many queries. One rank alone has none to share.
void expect_same_ids_with_shared_bounds(const Matrix& base, const Matrix& queries, Index k) {
  SCOPED_TRACE(testing::Message() << base.rows << " vectors, k = " << k);
  const Arguments arguments = search_in(base, queries, k, "f64");
  const StepCost cost = cost_of(arguments);
  ASSERT_GT(cost.bytes_sent, cost.serial_bytes);
  const Solution together = expect_traffic_as_costed(arguments);
  EXPECT_TRUE(together.check().passed());
  EXPECT_TRUE(together.output.values == solve_alone(arguments).output.values);
}

TEST(Search, SharedBoundsLoseNoNeighbour) {
  if (!on_gpu() || world().size() == 1) GTEST_SKIP() << "for several GPUs";
  const Index ranks = world().size();
  // The bounds come from a sample. Four shards outnumber k, and the second batch of queries shares too.
  expect_same_ids_with_shared_bounds(random_matrix(12500 * ranks + 1, 4, 1), random_matrix(16400, 4, 2), 3);

  // Each shard has a centre and a scale of its own, and on whole numbers many distances tie with a bound.
  const auto whole = [](double value) { return std::round(9 * value); };
  for (const auto& [shard, queries, k] : {std::array<Index, 3>{12500, 16000, 10}, {512, 5000, 100}}) {
    Matrix base = changed(random_matrix(shard * ranks + 1, 4, 1), whole);
    for (Index i = 0; i < std::ssize(base.values); ++i) {
      const Index shards_before = i / (4 * shard);
      base.values[i] =
          std::ldexp(base.values[i] + 3 * static_cast<double>(shards_before), narrow<int>(shards_before));
    }
    expect_same_ids_with_shared_bounds(base, changed(random_matrix(queries, 4, 2), whole), k);
  }
}

TEST(Search, FindsTheSiftNeighbours) {
  const auto base_file = reference_file("search/bigann10k_base.bvecs");
  if (!base_file) GTEST_SKIP() << no_reference_data;
  const Path query_file = *reference_file("search/bigann10k_query.bvecs");
  const Matrix base = read_matrix(*base_file);
  const Matrix queries = read_matrix(query_file);
  const Matrix truth = read_matrix(*reference_file("search/bigann10k_groundtruth.ivecs"));
  const auto distance = [&](Index q, double id) {
    double sum = 0;
    for (Index j = 0; j < base.columns; ++j)
      sum += std::pow(base.at(std::lround(id), j) - queries.at(q, j), 2);
    return sum;
  };
  const Matrix ten = solve({"search", "--input", *base_file, query_file}).output;
  const Matrix hundred = solve({"search", "--input", *base_file, query_file, "--k", "100"}).output;
  ASSERT_EQ(ten.rows, truth.rows);
  ASSERT_EQ(hundred.rows, truth.rows);
  for (Index q = 0; q < truth.rows; ++q) {
    for (Index i = 0; i < 10; ++i) EXPECT_EQ(ten.at(q, i), truth.at(q, i));
    for (Index i = 0; i < 100; ++i) EXPECT_EQ(distance(q, hundred.at(q, i)), distance(q, truth.at(q, i)));
  }
}

TEST(Search, OneCorruptedEntryInAnyListFailsTheCheck) {
  using Lists = std::span<Neighbour>;
  const auto passes = [](const std::function<void(Lists)>& change) {
    return check_changed_lists({"search", "--size", "500", "--dim", "8", "--queries", "600"}, change)
        .passed();
  };
  EXPECT_TRUE(passes([](Lists) {}));
  EXPECT_FALSE(passes([](Lists lists) { lists[123].id = (lists[123].id + 1) % 500; }));
  EXPECT_FALSE(passes([](Lists lists) { lists[123].id = 500; }));
  EXPECT_FALSE(passes([](Lists lists) { lists[123].distance *= 1 + 1e-13; }));
  EXPECT_FALSE(passes([](Lists lists) { lists[123].distance = std::nan(""); }));
  EXPECT_FALSE(passes([](Lists lists) { lists[123] = lists[122]; }));
  EXPECT_FALSE(passes([](Lists lists) { std::swap(lists[123], lists[124]); }));
}

TEST(Search, AMissingNeighbourFailsTheCheck) {
  // Each forged list is in order and has true distances, so only the scan of the base can tell.
  const Matrix base{6, 1, {3, 1, 9, 2, -2, 8}};
  const Matrix origins{world().size(), 1, std::vector<double>(world().size())};
  const auto passes_with_last = [&](Neighbour last) {
    return check_changed_lists(search_in(base, origins, 2),
                               [&](std::span<Neighbour> lists) { lists.back() = last; })
        .passed();
  };
  EXPECT_TRUE(passes_with_last({4, 3}));
  EXPECT_FALSE(passes_with_last({9, 0}));
  EXPECT_FALSE(passes_with_last({4, 4}));
}

TEST(Search, KeepsToItsMemoryEstimate) {
  EXPECT_NEAR(memory_over_estimate({"search", "--size", "9000", "--dim", "20", "--queries", "50"}), 1, 0.01);
}

TEST(Search, WeakScalingGrowsTheBaseAlone) {
  const Problem problem = describe({"search", "--size", "1000", "--dim", "4", "--queries", "30"});
  EXPECT_EQ(problem.work, 1000 * 4 * 30);
  Options grown = problem.options;
  grown.set("size", Index{3000});
  EXPECT_EQ(builtin_workloads().find("search").grow(problem, 3, WeakRule::work), grown);
}

TEST(Search, RefusesWhatHasNoAnswer) {
  const Matrix query = random_matrix(1, 4, 2);
  Matrix base = random_matrix(12, 4, 1);
  EXPECT_THAT([&] { solve(search_in(base, query, 13)); }, all_refuse_with("the base has only 12 vectors"));
  EXPECT_THAT([&] { solve(search_in(base, random_matrix(4, 1, 2), 1)); },
              all_refuse_with("differ in their columns"));
  const auto tiny = [](double value) { return 1e-200 * value; };
  EXPECT_THAT([&] { solve(search_in(changed(base, tiny), changed(query, tiny), 1, "f64")); },
              all_refuse_with("scale the vectors"));
  base.at(11, 3) = 1e200;
  EXPECT_THAT([&] { solve(search_in(base, query, 1, "f64")); }, all_refuse_with("base.npy, is 1e+200"));
  EXPECT_THAT([&] { solve(search_in(base, query, 1, "f32")); }, all_refuse_with("too large for f32"));
  base.at(11, 3) = std::nan("");
  EXPECT_THAT([&] { solve(search_in(base, query, 1)); }, all_refuse_with("a NaN at row 11, column 3"));
}

TEST(Search, SendsWhatItsCostSays) {
  expect_traffic_as_costed({"search", "--size", "500", "--dim", "8", "--queries", "49", "--k", "3"});
}

}  // namespace
}  // namespace scalelab::test::search_test

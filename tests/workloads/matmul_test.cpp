#include <cmath>
#include <cstring>

#include "decomposition/summa_plan.hpp"
#include "tests/support/cost_check.hpp"
#include "tests/support/solve.hpp"

namespace scalelab::test::matmul_test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

Matrix plain_product(const Matrix& a, const Matrix& b) {
  Matrix c{a.rows, b.columns, std::vector<double>(a.rows * b.columns)};
  for (Index i = 0; i < a.rows; ++i) {
    for (Index l = 0; l < a.columns; ++l) {
      for (Index j = 0; j < b.columns; ++j) c.at(i, j) += a.at(i, l) * b.at(l, j);
    }
  }
  return c;
}

Arguments product_of(const Matrix& a, const Matrix& b, const std::string& precision = "f64") {
  return {"matmul", "--input", shared_npy("a.npy", a), shared_npy("b.npy", b), "--precision", precision};
}

TEST(Matmul, MatchesThePlainProductForAwkwardShapes) {
  for (const auto [m, n, k] :
       {ProductShape{1, 1, 1}, {2, 2, 2}, {37, 67, 131}, {1, 53, 7}, {53, 1, 7}, {5, 5, 1}, {3, 4, 97}}) {
    const Matrix a = random_matrix(m, k, 1);
    const Matrix b = random_matrix(k, n, 2);
    for (const auto& [precision, tolerance] : {std::pair{"f64", 1e-13}, {"f32", 1e-4}}) {
      Arguments arguments = product_of(a, b, precision);
      arguments.insert(arguments.end(), {"--panel", "16"});
      const Solution solution = solve(arguments);
      EXPECT_EQ(solution.output.rows, m);
      EXPECT_THAT(solution.output.values, Pointwise(DoubleNear(tolerance), plain_product(a, b).values))
          << m << " x " << n << " x " << k << " in " << precision;
    }
  }
}

TEST(Matmul, GeneratesTheSameProblemOnAnyRankCount) {
  // Wide enough for panels to be multiplied in slices.
  const Arguments arguments{"matmul", "--shape", "9,11,12301", "--panel", "1000", "--steps", "2"};
  const Solution together = solve(arguments);
  ASSERT_TRUE(together.check().passed());
  EXPECT_THAT(together.output.values, Pointwise(DoubleNear(1e-11), solve_alone(arguments).output.values));
}

TEST(Matmul, RightAnswersPassTheTightLimitOfGeneratedInput) {
  for (const char* shape : {"700,700,700", "300,3,2000", "3,2000,3", "2000,300,1"}) {
    for (const std::string precision : {"f64", "f32", "tf32"}) {
      if (precision == "tf32" && !on_gpu()) continue;
      const Check check = solve({"matmul", "--shape", shape, "--precision", precision}).check();
      EXPECT_LT(check.error, check.limit / 2) << shape << " in " << precision;
    }
  }
}

TEST(Matmul, RoundingErrorsThatAllFallOneWayPass) {
  const auto constant = [](Index rows, Index columns) {
    return Matrix{rows, columns, std::vector(rows * columns, 0.1)};
  };
  EXPECT_TRUE(solve(product_of(constant(8, 5000), constant(5000, 8), "f32")).check().passed());
  EXPECT_TRUE(solve(product_of({2, 2, {0, 0, 0, 0}}, random_matrix(2, 2, 1))).check().passed());
}

TEST(Matmul, OverflowFailsTheCheck) {
  const Matrix huge{2, 2, {1e30, 1e30, 1e30, 1e30}};
  EXPECT_FALSE(solve(product_of(huge, huge, "f32")).check().passed());
}

TEST(Matmul, OneCorruptedElementFailsTheCheck) {
  for (const double change : {0.0, 1e-9, std::nan("")}) {
    const Check check = check_after_tampering({"matmul", "--size", "128"}, [&](std::span<std::byte> bytes) {
      double value = 0;
      std::memcpy(&value, bytes.last(sizeof value).data(), sizeof value);
      value += change;
      std::memcpy(bytes.last(sizeof value).data(), &value, sizeof value);
    });
    EXPECT_EQ(check.passed(), change == 0) << change;
  }
}

TEST(Matmul, CountsTheKarateClubsTriangles) {
  const auto karate = reference_file("matrices/karate.mtx");
  if (!karate) GTEST_SKIP() << no_reference_data;
  const Matrix a = read_matrix(*karate);
  const Matrix square = solve({"matmul", "--input", *karate, *karate}).output;
  ASSERT_EQ(square.values.size(), a.values.size());
  double sum = 0;
  for (std::size_t i = 0; i < a.values.size(); ++i) sum += square.values[i] * a.values[i];
  EXPECT_EQ(sum, 270);
}

TEST(Matmul, SendsEachElementOnceToEachRankThatNeedsIt) {
  const ProcessGrid grid = summa_grid({64, 64, 64}, world().size());
  Index sent = 0;
  for (const RankActivity& rank : solve({"matmul", "--size", "64"}).measurement.activity)
    sent += rank.bytes_sent;
  EXPECT_EQ(sent, Index{8} * 64 * 64 * (grid.rows - 1 + grid.columns - 1));
}

TEST(Matmul, KeepsToItsMemoryEstimate) {
  EXPECT_NEAR(memory_over_estimate({"matmul", "--size", "600", "--panel", "50"}), 1, 0.01);
}

TEST(Matmul, EveryRankLearnsOfANanThatOneReads) {
  Matrix a = random_matrix(12, 12, 1);
  a.at(11, 11) = std::nan("");
  EXPECT_THAT([&] { solve(product_of(a, random_matrix(12, 12, 2))); },
              all_refuse_with("a NaN at row 11, column 11"));
}

TEST(Matmul, RefusesWhatDoesNotFitTogether) {
  EXPECT_THAT([] { solve(product_of(random_matrix(3, 4, 1), random_matrix(5, 3, 1))); },
              all_refuse_with("(3 x 4) by"));
  EXPECT_THAT(
      [] {
        describe({"matmul", "--size", "5", "--shape", "5,5,6"});
      },
      refuses_with("size and shape"));
  EXPECT_THAT([] { describe({"matmul", "--size", "3e9"}); }, refuses_with("at most 2,147,483,647"));
}

TEST(Matmul, SendsWhatItsCostSays) {
  expect_traffic_as_costed({"matmul", "--size", "101", "--panel", "8"});
  expect_traffic_as_costed({"matmul", "--shape", "23,90,47"});
  EXPECT_EQ(cost_of({"matmul", "--size", "960"}).flop * world().size(), 2 * 960 * 960 * 960);
}

}  // namespace
}  // namespace scalelab::test::matmul_test

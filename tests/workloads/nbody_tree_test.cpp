#include <hwy/targets.h>

#include <cmath>
#include <cstring>

#include "tests/support/cost_check.hpp"
#include "tests/support/solve.hpp"
#include "workloads/builtin.hpp"
#include "workloads/nbody/plummer.hpp"

namespace scalelab::test::nbody_tree_test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

/// Ranks that share a GPU take up to a tenth of a second for each exchange.
bool shares_a_gpu() { return on_gpu() && world().size() > 1; }
constexpr const char* too_many_exchanges = "too many exchanges for ranks that share a GPU";

Arguments joined(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Arguments input_of(const Matrix& bodies) { return {"--input", shared_npy("bodies.npy", bodies)}; }

Solution solve_tree(const Arguments& arguments) { return solve(joined({"nbody-tree"}, arguments)); }

/// A Plummer sphere whose rows of mass, position and velocity have been through `change`.
Matrix changed_sphere(Index count, const std::function<void(Index, BodyRow&)>& change) {
  Matrix bodies{count, 7, {}};
  for (Index i = 0; i < count; ++i) {
    BodyRow row = nbody::plummer_body(1, i, count);
    change(i, row);
    bodies.values.insert(bodies.values.end(), row.begin(), row.end());
  }
  return bodies;
}

TEST(NbodyTree, ThetaZeroGivesTheAnswerOfAllPairs) {
  using Case = std::tuple<const char*, const char*, double>;
  std::vector<Case> cases{{"2", "f32", 1e-5}, {"601", "f64", 1e-12}};
  if (!shares_a_gpu())
    cases.insert(cases.end(),
                 {{"1", "f64", 0}, {"7", "f64", 1e-12}, {"33", "f64", 1e-12}, {"601", "f32", 2e-4}});
  for (const auto& [size, precision, tolerance] : cases) {
    // The step is long enough for bodies to change their rank.
    const Arguments arguments{"--size", size,   "--precision", precision, "--softening",
                              "0.1",    "--dt", "0.1",         "--steps", shares_a_gpu() ? "1" : "3"};
    const Solution tree = solve_tree(joined(arguments, {"--theta", "0"}));
    const Solution pairs = solve_alone(joined({"nbody"}, arguments));
    EXPECT_THAT(tree.output.values, Pointwise(DoubleNear(tolerance), pairs.output.values))
        << size << precision;
    for (const auto& [name, energy] : pairs.measurement.findings.results)
      EXPECT_NEAR(tree.result(name), energy, tolerance) << name;
    EXPECT_EQ(tree.result("interactions_per_body"), std::stod(size) - 1);
  }
}

TEST(NbodyTree, APlummerSphereIsAccurateAndBalancedAndLittleOfItTravels) {
  const Solution solution = solve_tree({"--size", "50000", "--steps", "1", "--precision", "f32"});
  ASSERT_TRUE(solution.check().passed());
  EXPECT_LT(solution.result("force_error_p99"), 1e-3);
  EXPECT_LT(solution.result("force_error_median"), solution.result("force_error_p99") / 2);
  EXPECT_GT(solution.result("force_error_median"), 1e-5);
  EXPECT_LT(solution.result("interactions_per_body"), on_gpu() ? 5000 : 2300);
  EXPECT_LT(solution.result("interactions_busiest_over_mean"), 1.03);
  EXPECT_THAT(solution.measurement.findings.details.at("energies"), HasSubstr("from the tree"));
  if (world().size() == 1) return;
  EXPECT_LT(solution.result("bodies_sent_fraction"), on_gpu() ? 0.8 : 0.55);
  EXPECT_LT(solution.result("bodies_migrated_fraction"), 0.05);
}

// So many groups outlast the first wave of a GPU's blocks, and the rest are claimed in no fixed order.
TEST(NbodyTree, ALargeSphereRepeatsToTheBit) {
  if (!on_gpu() || shares_a_gpu()) GTEST_SKIP() << "it is for one GPU";
  for (const char* precision : {"f32", "f64"}) {
    const Arguments arguments{"--size", "150000", "--steps", "1", "--precision", precision};
    const Solution solution = solve_tree(arguments);
    EXPECT_TRUE(solution.check().passed()) << precision;
    EXPECT_TRUE(solution.output.values == solve_tree(arguments).output.values) << precision;
  }
}

// On a GPU, the overlap lets the walks of a rank's own tree and of the imported one run side by side.
TEST(NbodyTree, OverlapChangesNoBit) {
  if (world().size() == 1) GTEST_SKIP() << "one rank exchanges nothing";
  const Arguments arguments{"--size", on_gpu() ? "400000" : "4000", "--steps", "1", "--precision", "f32"};
  const Solution overlapped = solve_tree(arguments);
  EXPECT_TRUE(overlapped.check().passed());
  EXPECT_TRUE(overlapped.output.values == solve_tree(joined(arguments, {"--no-overlap"})).output.values);
}

TEST(NbodyTree, TheErrorFallsWithThetaAsThatOfQuadrupoles) {
  if (shares_a_gpu()) GTEST_SKIP() << too_many_exchanges;
  const auto error_at = [](const char* theta) {
    const Solution solution = solve_tree({"--size", "6000", "--steps", "1", "--theta", theta});
    EXPECT_TRUE(solution.check().passed()) << theta;
    return solution.result("force_error_median");
  };
  EXPECT_GT(error_at("1"), 8 * error_at("0.5"));
  EXPECT_GT(error_at("0.5"), 8 * error_at("0.25"));
}

// With theta alone, the bodies at the centre of so small a sphere would be off by more than 1e-3.
TEST(NbodyTree, HeavyCellsAreOpenedSoonerInAnyUnits) {
  if (shares_a_gpu()) GTEST_SKIP() << too_many_exchanges;
  const auto in_units = [](double mass, double length) {
    const Matrix bodies = changed_sphere(6000, [&](Index, BodyRow& row) {
      row = {mass * row[0], length * row[1], length * row[2], length * row[3], 0, 0, 0};
    });
    return solve_tree(joined(input_of(bodies), {"--steps", "1", "--softening", "0", "--dt", "1e-12"}));
  };
  const Solution plain = in_units(1, 1);
  const Solution scaled = in_units(0x1p20, 0x1p30);
  EXPECT_LT(plain.result("force_error_p99"), 1e-3);
  EXPECT_NEAR(scaled.result("interactions_per_body"), plain.result("interactions_per_body"), 1);
}

TEST(NbodyTree, APublishedSphereHasItsEnergiesWithoutSoftening) {
  if (shares_a_gpu()) GTEST_SKIP() << too_many_exchanges;
  const auto file = reference_file("nbody/input16k");
  if (!file) GTEST_SKIP() << no_reference_data;
  const Solution solution =
      solve_tree({"--input", *file, "--softening", "0", "--steps", "1", "--dt", "1e-5"});
  EXPECT_TRUE(solution.check().passed());
  EXPECT_NEAR(solution.result("initial_kinetic_energy"), 0.25, 1e-10);
  EXPECT_NEAR(solution.result("initial_potential_energy"), -0.5, 2e-5);
  EXPECT_NEAR(solution.result("final_potential_energy"), -0.5, 2e-5);
}

TEST(NbodyTree, EveryInstructionSetGivesTheSameAnswer) {
  if (on_gpu() || world().size() > 2) GTEST_SKIP() << "one or two ranks on the CPU cover it";
  for (const auto& [precision, tolerance] : {std::pair{"f64", 1e-12}, {"f32", 1e-6}}) {
    const Arguments arguments{"--size", "2000", "--steps", "1", "--softening", "0", "--precision", precision};
    const double energy = solve_tree(arguments).result("initial_potential_energy");
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      const Solution solution = solve_tree(arguments);
      hwy::SetSupportedTargetsForTest(0);
      EXPECT_THAT(solution.measurement.findings.details.at("kernel"),
                  testing::EndsWith(hwy::TargetName(target)));
      EXPECT_TRUE(solution.check().passed()) << hwy::TargetName(target);
      EXPECT_NEAR(solution.result("initial_potential_energy"), energy, tolerance) << hwy::TargetName(target);
    }
  }
}

TEST(NbodyTree, AnOutlierClumpsAndCoincidentBodiesKeepItFastAndAccurate) {
  constexpr Index count = 8000;
  const auto outlier = [](Index i, BodyRow& row) { row[1] += i == 17 ? 1e9 : 0; };
  const auto clumps = [](Index i, BodyRow& row) { row[2] += i % 2 == 0 ? 1e7 : 0; };
  const auto coincident = [](Index i, BodyRow& row) {
    if (i % 20 == 1) row = {row[0], 0.5, 0.25, 0, 0, 0, 0};
  };
  std::map<std::string, Matrix> inputs{{"all three", changed_sphere(count, [&](Index i, BodyRow& row) {
                                          coincident(i, row);
                                          clumps(i, row);
                                          outlier(i, row);
                                        })}};
  if (!shares_a_gpu()) {
    inputs.insert({{"a far outlier", changed_sphere(count, outlier)},
                   {"two distant clumps", changed_sphere(count, clumps)},
                   {"coincident bodies", changed_sphere(count, coincident)}});
  }
  for (const auto& [name, bodies] : inputs) {
    const Solution solution = solve_tree(joined(input_of(bodies), {"--steps", "1"}));
    EXPECT_TRUE(solution.check().passed()) << name;
    EXPECT_LT(solution.result("force_error_p99"), 2e-3) << name;
    EXPECT_LT(solution.result("interactions_per_body"), count / 2) << name;
  }
}

TEST(NbodyTree, RightAnswersPassOnHardInput) {
  if (shares_a_gpu()) GTEST_SKIP() << too_many_exchanges;
  using Change = std::function<void(Index, BodyRow&)>;
  const auto real = [](Index i) { return static_cast<double>(i); };
  const std::map<std::string, Change> inputs{
      {"one place", [](Index, BodyRow& row) { row = {1, 3, 3, 3, 0, 0, 0}; }},
      {"a line", [&](Index i, BodyRow& row) { row = {1, real(i - 550), 0, 0, 0, 0, 0}; }},
      {"a lattice",
       [&](Index i, BodyRow& row) { row = {1, real(i % 10), real(i / 10 % 10), real(i / 100), 0, 0, 0}; }},
      {"far from the origin", [](Index, BodyRow& row) { row[1] += 1e6; }},
      {"massless bodies round a sun", [](Index i, BodyRow& row) { row[0] = i == 0 ? 1 : 0; }},
      {"masses far apart", [&](Index i, BodyRow& row) { row[0] = std::pow(10, -real(i % 13)); }},
      {"every scale", [&](Index i, BodyRow& row) { row = {1, std::pow(0.96, real(i)), 0, 0, 0, 0, 0}; }},
      {"long lengths",
       [](Index, BodyRow& row) { row = {1e20, 1e10 * row[1], 1e10 * row[2], 1e10 * row[3], 0, 0, 0}; }}};
  for (const auto& [name, change] : inputs) {
    const Arguments input = input_of(changed_sphere(1100, change));
    for (const auto& [precision, theta] : {std::pair{"f64", "0.5"}, {"f32", "0.1"}, {"f32", "1"}}) {
      const Check check =
          solve_tree(joined(input, {"--steps", "1", "--precision", precision, "--theta", theta})).check();
      EXPECT_LE(check.error, check.limit)
          << name << " in " << precision << " at " << theta << ": " << check.method;
    }
  }
}

TEST(NbodyTree, ACollapseStaysBalancedAndKeepsItsEnergy) {
  if (shares_a_gpu()) GTEST_SKIP() << too_many_exchanges;
  const Matrix cold = changed_sphere(3000, [](Index, BodyRow& row) { row[4] = row[5] = row[6] = 0; });
  const Solution solution =
      solve_tree(joined(input_of(cold), {"--steps", "20", "--dt", "0.025", "--softening", "0.1"}));
  ASSERT_TRUE(solution.check().passed());
  EXPECT_GT(solution.result("final_kinetic_energy"), 0.04);
  EXPECT_NEAR(solution.result("final_kinetic_energy") + solution.result("final_potential_energy"),
              solution.result("initial_potential_energy"), 1e-3);
  EXPECT_LT(solution.result("interactions_busiest_over_mean"), 1.1);
}

TEST(NbodyTree, ACorruptedResultFailsTheCheck) {
  if (on_gpu()) GTEST_SKIP() << "it runs on the CPU";
  const Arguments arguments{"nbody-tree", "--size", "3000", "--steps", "2"};
  // The downloads are of bodies, velocities, accelerations, ids and work.
  const auto after_changing = [&]<class T>(int array, Index element, T change) {
    int downloads = 0;
    return check_after_tampering(arguments, [&](std::span<std::byte> bytes) {
      if (downloads++ != array) return;
      T value{};
      std::memcpy(&value, bytes.data() + element * bytes_of<T>, sizeof(T));
      value += change;
      std::memcpy(bytes.data() + element * bytes_of<T>, &value, sizeof(T));
    });
  };
  EXPECT_TRUE(after_changing(2, 0, 0.0).passed());
  // Far less than the tree's own error.
  const Check sampled = after_changing(2, 0, 1e-9);
  EXPECT_FALSE(sampled.passed());
  EXPECT_THAT(sampled.method, HasSubstr("Taylor"));
  for (int array = 0; array < 3; ++array) EXPECT_FALSE(after_changing(array, 400, 1e-8).passed()) << array;
  EXPECT_FALSE(after_changing(2, 400, std::nan("")).passed());
  EXPECT_THAT(after_changing(3, 100, Index{1}).method, HasSubstr("exactly one rank"));
}

TEST(NbodyTree, RefusesBodiesAtOnePlaceWithoutSoftening) {
  const Matrix bodies = changed_sphere(100, [](Index i, BodyRow& row) {
    if (i == 5 || i == 88) row = {1, 1, 1, 1, 0, 0, 0};
  });
  EXPECT_THAT(
      [&] {
        solve_tree(joined(input_of(bodies), {"--softening", "0"}));
      },
      all_refuse_with("bodies 5 and 88 (counting from 0) are at the same place"));
}

TEST(NbodyTree, ACollisionOnTheWayFailsTheCheck) {
  if (shares_a_gpu()) GTEST_SKIP() << too_many_exchanges;
  const Matrix head_on{2, 7, {0, -1, 0, 0, 1, 0, 0, 0, 1, 0, 0, -1, 0, 0}};
  EXPECT_FALSE(solve_tree(joined(input_of(head_on), {"--softening", "0", "--dt", "1", "--steps", "3"}))
                   .check()
                   .passed());
}

TEST(NbodyTree, WeakScalingHoldsNLogNConstant) {
  const Problem problem = describe({"nbody-tree", "--size", "1024"});
  EXPECT_EQ(problem.work, 10240);
  const Registry registry = builtin_workloads();
  EXPECT_EQ(registry.find("nbody-tree").grow(problem, 4.8, WeakRule::work).integer("size"), 4096);
  EXPECT_EQ(registry.find("nbody-tree").grow(problem, 3, WeakRule::memory).integer("size"), 3072);
}

TEST(NbodyTree, KeepsToItsMemoryEstimate) {
  if (on_gpu()) GTEST_SKIP() << "it runs on the CPU";
  for (const char* precision : {"f64", "f32"}) {
    EXPECT_NEAR(
        memory_over_estimate({"nbody-tree", "--size", "40000", "--steps", "2", "--precision", precision}), 1,
        0.2);
  }
}

TEST(NbodyTree, SendsAndComputesRoughlyWhatItsCostSays) {
  const Arguments arguments{"nbody-tree", "--size", "6000", "--steps", "1"};
  const Solution solution = expect_traffic_as_costed(arguments, {.messages = 1.5, .bytes = 2});
  const double counted = solution.measurement.findings.cost.value().flop;
  EXPECT_NEAR(counted / cost_of(arguments).flop, 1, 0.25);
  EXPECT_NEAR(counted * world().size() / solution.result("interactions_busiest_over_mean"),
              19 * 6000 * solution.result("interactions_per_body"), 1);
}

}  // namespace
}  // namespace scalelab::test::nbody_tree_test

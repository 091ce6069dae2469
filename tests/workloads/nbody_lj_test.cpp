#include <fmt/format.h>

#include <cmath>

#include "tests/support/solve.hpp"
#include "tests/support/strict_transport.hpp"
#include "workloads/builtin.hpp"
#include "workloads/lj/domain.hpp"

namespace scalelab::test::nbody_lj_test {
namespace {

TEST(NbodyLj, StartsAsLammpsBenchmarkDoesOnAnyRankCount) {
  const Arguments arguments{"nbody-lj", "--size", "6912", "--steps", steps_are_slow() ? "2" : "12"};
  const Solution together = solve(arguments);
  ASSERT_TRUE(together.check().passed());
  EXPECT_NEAR(together.result("initial_potential_energy") / 6912, -6.7733681, 1e-7);
  EXPECT_NEAR(together.result("initial_kinetic_energy"), 1.44 * 1.5 * 6911, 1e-9);
  double momentum = 0;
  for (Index i = 0; i < together.output.rows; ++i) momentum += together.output.at(i, 4);
  EXPECT_NEAR(momentum, 0, 1e-9);
  EXPECT_THAT(together.output.values,
              testing::Pointwise(testing::DoubleNear(1e-9), solve_alone(arguments).output.values));
}

TEST(NbodyLj, RecordsItsPhasesAndTheBytesOfItsHalo) {
  const Solution solution = solve({"nbody-lj", "--size", "500", "--steps", "2"});
  EXPECT_EQ(solution.result("rebuilds"), 0);
  Index sent = 0;
  for (const RankActivity& rank : solution.measurement.activity) {
    sent += rank.bytes_sent;
    EXPECT_THAT(rank.phase_seconds, testing::ElementsAre(testing::Key("forces"), testing::Key("halo"),
                                                         testing::Key("integration"), testing::Key("lists"),
                                                         testing::Key("migration")));
  }
  // The second step needs no agreement.
  const Index agreement_bytes = world().size() > 1 ? world().size() * bytes_of<float> : 0;
  EXPECT_EQ(2 * solution.result("halo_bytes_per_step") + static_cast<double>(agreement_bytes), sent);
  EXPECT_EQ(sent > 0, world().size() > 1);
}

TEST(NbodyLj, ThePhasesAddUpToNoMoreThanTheSample) {
  if (steps_are_slow()) GTEST_SKIP() << "one rank shows it";
  const Measurement measurement = solve({"nbody-lj", "--size", "500", "--steps", "12"}).measurement;
  double total = 0;
  for (const auto& [phase, seconds] : measurement.activity.front().phase_seconds) {
    EXPECT_GE(seconds.back(), 0) << phase;
    total += seconds.back();
  }
  EXPECT_THAT(total, testing::AllOf(testing::Gt(0), testing::Le(measurement.seconds.back())));
}

TEST(NbodyLj, GivesTheNistEnergies) {
  if (!reference_file("lj")) GTEST_SKIP() << no_reference_data;
  constexpr double energies[4][2] = {{-4351.540194544, -4467.495724948},
                                     {-690.004045173, -704.603319727},
                                     {-1146.667420834, -1175.380567225},
                                     {-16.790321305, -17.060453220}};
  for (int file = 0; file < 4; ++file) {
    for (const int cutoff : {3, 4}) {
      const Solution solution =
          solve({"nbody-lj", "--input", *reference_file(fmt::format("lj/lj-{}.xyz", file + 1)), "--cutoff",
                 std::to_string(cutoff), "--steps", "1"});
      EXPECT_TRUE(solution.check().passed());
      EXPECT_NEAR(solution.result("initial_potential_energy") / energies[file][cutoff - 3], 1, 1e-9);
    }
  }
}

TEST(NbodyLj, GivesLammpsEnergiesAfter100Steps) {
  const auto liquid = reference_file("lj/liquid4000.data");
  if (!liquid) GTEST_SKIP() << no_reference_data;
  // One pass and no warm-up, which ranks that share a GPU can afford.
  const Registry registry = builtin_workloads();
  const auto instance =
      registry.find("nbody-lj").instantiate(describe({"nbody-lj", "--input", *liquid}), world());
  instance->upload();
  instance->reset();
  for (int step = 0; step < 100; ++step) instance->step();
  instance->download();
  const Findings findings = instance->check();
  EXPECT_TRUE(findings.check.passed());
  EXPECT_NEAR(findings.results.at("initial_potential_energy") / -22917.507923570, 1, 1e-12);
  EXPECT_NEAR(findings.results.at("initial_kinetic_energy") / 4426.995856144, 1, 1e-12);
  EXPECT_NEAR(findings.results.at("final_potential_energy") / -22837.763391892, 1, 1e-8);
  EXPECT_NEAR(findings.results.at("final_kinetic_energy") / 4346.425561968, 1, 1e-8);
}

}  // namespace
}  // namespace scalelab::test::nbody_lj_test

#include <fmt/format.h>
#include <omp.h>

#include <cmath>
#include <cstring>

#include "core/random.hpp"
#include "tests/support/cost_check.hpp"
#include "tests/support/solve.hpp"
#include "tests/support/strict_transport.hpp"
#include "workloads/builtin.hpp"
#include "workloads/lj/domain.hpp"

namespace scalelab::test {
namespace {

using Point = lj::Vec3<double>;

/// Ranks that share a GPU take tens of milliseconds for each step.
bool steps_are_slow() { return on_gpu() && world().size() > 1; }

/// Kick-drift-kick over all pairs and all their periodic images, with no lists and no halo.
struct PlainDynamics {
  Point box;
  std::vector<Point> positions;
  std::vector<Point> velocities;
  std::vector<Point> accelerations;
  double potential = 0;

  static constexpr double cutoff = 2.5;
  static constexpr double dt = 0.005;

  Point nearest_image(Point apart) const {
    const auto along = [](double value, double edge) { return value - edge * std::nearbyint(value / edge); };
    return {along(apart.x, box.x), along(apart.y, box.y), along(apart.z, box.z)};
  }

  void add_images(std::size_t atom, Point apart) {
    const auto turns =
        (Point{cutoff / box.x, cutoff / box.y, cutoff / box.z} + Point{0.5, 0.5, 0.5}).as<int>();
    for (int x = -turns.x; x <= turns.x; ++x) {
      for (int y = -turns.y; y <= turns.y; ++y) {
        for (int z = -turns.z; z <= turns.z; ++z) {
          const Point image = apart + Point{x * box.x, y * box.y, z * box.z};
          const double r2 = image.squared();
          if (r2 == 0 || r2 >= cutoff * cutoff) continue;
          accelerations[atom] = accelerations[atom] + image * (48 / std::pow(r2, 7) - 24 / std::pow(r2, 4));
          potential += 2 / std::pow(r2, 6) - 2 / std::pow(r2, 3);
        }
      }
    }
  }

  void find_forces() {
    accelerations.assign(positions.size(), {});
    potential = 0;
    for (std::size_t i = 0; i < positions.size(); ++i) {
      for (const Point& other : positions) add_images(i, nearest_image(positions[i] - other));
    }
  }

  void run(int steps) {
    const auto add = [](std::vector<Point>& to, const std::vector<Point>& rate, double time) {
      for (std::size_t i = 0; i < to.size(); ++i) to[i] = to[i] + rate[i] * time;
    };
    find_forces();
    for (int step = 0; step < steps; ++step) {
      add(velocities, accelerations, dt / 2);
      add(positions, velocities, dt);
      find_forces();
      add(velocities, accelerations, dt / 2);
    }
  }

  Path as_file() const {
    std::string text = fmt::format("{}\nLattice=\"{} 0 0 0 {} 0 0 0 {}\" Properties=pos:R:3:vel:R:3\n",
                                   positions.size(), box.x, box.y, box.z);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const Point x = positions[i];
      const Point v = velocities[i];
      text += fmt::format("{} {} {} {} {} {}\n", x.x, x.y, x.z, v.x, v.y, v.z);
    }
    return shared_file("atoms.xyz", text);
  }
};

/// A warm block of atoms that straddles the box's corner, and flies fast enough to change owners often.
PlainDynamics flying_block(lj::Vec3<int> atoms, Point box) {
  const RandomStream random(3, 0);
  Index drawn = 0;
  const auto noise = [&] {
    return Point{random.centred(drawn++), random.centred(drawn++), random.centred(drawn++)};
  };
  PlainDynamics system{.box = box};
  for (int i = 0; i < atoms.x * atoms.y * atoms.z; ++i) {
    const lj::Vec3<int> site{i / atoms.z / atoms.y, i / atoms.z % atoms.y, i % atoms.z};
    system.positions.push_back(site.as<double>() * 1.1 - Point{1.1, 1.1, 1.1} + noise() * 0.05);
    system.velocities.push_back(Point{5, -7, 9} + noise());
  }
  return system;
}

void expect_plain_dynamics(PlainDynamics system, const Arguments& more = {}, double tolerance = 1e-9) {
  const int steps = steps_are_slow() ? 4 : 14;
  Arguments arguments{"nbody-lj", "--input", system.as_file(), "--steps", std::to_string(steps)};
  arguments.insert(arguments.end(), more.begin(), more.end());
  const Solution solution = solve(arguments);
  ASSERT_TRUE(solution.check().passed()) << solution.check().error << " > " << solution.check().limit;
  system.run(steps);
  ASSERT_EQ(solution.output.rows, std::ssize(system.positions));
  EXPECT_GE(solution.result("rebuilds"), steps / 3);
  EXPECT_NEAR(solution.result("final_potential_energy"), system.potential, tolerance * 10);
  double worst = 0;
  for (Index i = 0; i < solution.output.rows; ++i) {
    const auto columns = [&](Index first) {
      return Point{solution.output.at(i, first), solution.output.at(i, first + 1),
                   solution.output.at(i, first + 2)};
    };
    EXPECT_EQ(solution.output.at(i, 0), 1);
    EXPECT_TRUE((lj::Region<double>{{}, system.box * (1 + 1e-6)}.contains(columns(1))));
    worst = std::max({worst, system.nearest_image(columns(1) - system.positions[i]).squared(),
                      (columns(4) - system.velocities[i]).squared(),
                      (columns(7) - system.accelerations[i]).squared() / 100});
  }
  EXPECT_LT(std::sqrt(worst), tolerance);
}

TEST(NbodyLj, FollowsPlainDynamicsInALiquid) {
  const PlainDynamics liquid = flying_block({5, 6, 13}, {5.5, 6.6, 14.3});
  expect_plain_dynamics(liquid);
  expect_plain_dynamics(liquid, {"--precision", "f32"}, 1e-2);
}

TEST(NbodyLj, FollowsPlainDynamicsWhenTheHaloReachesPastTheNextRank) {
  expect_plain_dynamics(flying_block({2, 2, 3}, {2.2, 2.2, 3.3}));
}

TEST(NbodyLj, AnAtomFeelsItsOwnImages) { expect_plain_dynamics(flying_block({1, 1, 1}, {1.1, 1.2, 1.3})); }

TEST(NbodyLj, FollowsPlainDynamicsWithEmptyRanksAndNoSkin) {
  expect_plain_dynamics(flying_block({5, 5, 5}, {900, 1000, 4000}), {"--skin", "0"});
}

TEST(NbodyLj, MissesNoPairThatClosesInFromJustBeyondTheLists) {
  expect_plain_dynamics({.box = {12, 12, 12},
                         .positions = {{3, 3, 4.595}, {3, 3, 7.405}},
                         .velocities = {{0, 0, 11}, {0, 0, -11}}});
}

TEST(NbodyLj, FollowsPlainDynamicsWhenTheListsRunOutSoonerThanGuessed) {
  // From rest, the second step goes three times as far as the first, and uses up the skin.
  expect_plain_dynamics(
      {.box = {12, 12, 12}, .positions = {{3, 3, 5.5}, {3, 3, 6.5}}, .velocities = {{}, {}}},
      {"--skin", "0.002"});
}

TEST(NbodyLj, DrainsTheDeviceOnlyToRebuild) {
  if (on_gpu()) GTEST_SKIP() << "runs on the CPU";
  // Every blocking collective begins with `synchronize`.
  struct WatchedDevice final : HostDevice {
    int waits = 0;
    void synchronize() override { ++waits; }
    void download(void* to, const void* from, Index bytes) override {
      ++waits;
      HostDevice::download(to, from, bytes);
    }
  } device;
  Communicator ranks(device, session().world_group(), make_strict_transport());
  const auto instance =
      builtin_workloads().find("nbody-lj").instantiate(describe({"nbody-lj", "--size", "500"}), ranks);
  instance->upload();
  instance->reset();
  int steps_with_waits = 0;
  for (int step = 0; step < 30; ++step) {
    device.waits = 0;
    instance->step();
    steps_with_waits += device.waits > 0 ? 1 : 0;
  }
  instance->download();
  EXPECT_THAT(instance->check().results.at("rebuilds"),
              testing::AllOf(testing::Ge(steps_with_waits), testing::Lt(5)));
}

TEST(NbodyLj, RepeatsBitForBitWithAnyNumberOfThreads) {
  if (steps_are_slow()) GTEST_SKIP() << "one rank shows it";
  const Arguments arguments{"nbody-lj", "--size", "4000", "--steps", "10", "--precision", "f32"};
  const int threads = omp_get_max_threads();
  const Solution usual = solve(arguments);
  ASSERT_TRUE(usual.check().passed());
  omp_set_num_threads(1);
  EXPECT_EQ(solve(arguments).output.values, usual.output.values);
  omp_set_num_threads(threads);
}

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
  const Index agreement_bytes = world().size() > 1 ? world().size() * bytes_of<float> : 0;
  EXPECT_EQ((solution.result("halo_bytes_per_step") + static_cast<double>(agreement_bytes)) * 2, sent);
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

TEST(NbodyLj, PairsOnTheCutoffAndNearOverlapsPassTheCheck) {
  if (steps_are_slow()) GTEST_SKIP() << "the check runs on the host";
  PlainDynamics crystal{.box = {7.5, 7.5, 7.5}};
  for (int i = 0; i < 216; ++i) {
    crystal.positions.push_back(lj::Vec3<int>{i % 6, i / 6 % 6, i / 36}.as<double>() * 1.25 +
                                Point{0.1, 0.2, 0.3});
  }
  crystal.positions.push_back({0.1, 0.2, -0.1});
  crystal.velocities.resize(crystal.positions.size());
  for (const char* precision : {"f64", "f32"}) {
    const Check check = solve({"nbody-lj", "--input", crystal.as_file(), "--steps", "1", "--dt", "1e-9",
                               "--precision", precision})
                            .check();
    EXPECT_TRUE(check.passed()) << precision << ": " << check.error << " > " << check.limit;
  }
}

/// Changes the last atom in one of the downloads: positions, velocities, accelerations or ids.
Check check_with_changed_atom(const std::string& size, int download, double change) {
  int downloads = 0;
  return check_after_tampering({"nbody-lj", "--size", size, "--steps", "3"}, [&](std::span<std::byte> bytes) {
    if (downloads++ != download) return;
    const std::span<std::byte> number = bytes.last(download == 3 ? 8 : 16).first(8);
    double value = 0;
    std::memcpy(&value, number.data(), sizeof value);
    value += change;
    std::memcpy(number.data(), &value, sizeof value);
  });
}

TEST(NbodyLj, OneCorruptedAtomFailsTheCheck) {
  if (on_gpu()) GTEST_SKIP() << "runs on the CPU";
  EXPECT_TRUE(check_with_changed_atom("864", 0, 0).passed());
  for (int download = 0; download < 4; ++download) {
    EXPECT_FALSE(check_with_changed_atom("864", download, std::nan("")).passed()) << download;
    // Far more atoms than are sampled.
    EXPECT_FALSE(check_with_changed_atom("16384", download, 1e-9).passed()) << download;
  }
  EXPECT_THAT(check_with_changed_atom("864", 2, 1e-9).method, testing::HasSubstr("forces and energies"));
  EXPECT_FALSE(check_with_changed_atom("864", 2, 1e-9).passed());
}

TEST(NbodyLj, ARunThatBlowsUpEndsOnEveryRank) {
  const auto blows_up = testing::Throws<AgreedError>(
      testing::AllOf(testing::Property(&AgreedError::is_bad_input, false),
                     testing::Property(&AgreedError::what, testing::HasSubstr("blew up in step"))));
  EXPECT_THAT([] { solve({"nbody-lj", "--size", "256", "--dt", "0.1"}); }, blows_up);
  const Path twins = shared_file("twins.xyz", "2\n\nAr 1 1 1\nAr 1 1 1\n");
  EXPECT_THAT([&] { solve({"nbody-lj", "--input", twins, "--box", "20"}); }, blows_up);
}

TEST(NbodyLj, ALostAtomEndsTheRun) {
  if (on_gpu() || world().size() == 1) GTEST_SKIP() << "runs on the CPU, where atoms change ranks";
  TestDevice device;
  Communicator ranks(device, session().world_group(), make_strict_transport());
  const Registry registry = builtin_workloads();
  const auto instance =
      registry.find("nbody-lj").instantiate(describe({"nbody-lj", "--size", "500", "--skin", "0"}), ranks);
  instance->upload();
  instance->reset();
  // All that a step downloads is the counts of the sorted atoms.
  device.tamper_with_downloads([&](std::span<std::byte> bytes) {
    lj::SortedAtoms counts;
    std::memcpy(&counts, bytes.data(), sizeof counts);
    if (ranks.is_root()) --counts.all;
    std::memcpy(bytes.data(), &counts, sizeof counts);
  });
  EXPECT_THAT([&] { instance->step(); },
              testing::ThrowsMessage<AgreedError>(testing::HasSubstr("hold 499 atoms in step 1")));
}

TEST(NbodyLj, KeepsToItsMemoryEstimate) {
  if (on_gpu()) GTEST_SKIP() << "runs on the CPU";
  for (const char* precision : {"f64", "f32"}) {
    EXPECT_NEAR(
        memory_over_estimate({"nbody-lj", "--size", "55296", "--steps", "12", "--precision", precision}), 1,
        0.15);
  }
}

TEST(NbodyLj, ASizeBecomesTheNearestWholeLattice) {
  const Registry registry = builtin_workloads();
  const auto size_for = [](Index asked) {
    return describe({"nbody-lj", "--size", std::to_string(asked)}).size;
  };
  EXPECT_EQ(size_for(1), 4);
  EXPECT_EQ(size_for(32'001), 32'000);
  EXPECT_EQ(size_for(4'000'000), 4'000'000);
  const Problem base = describe({"nbody-lj"});
  for (int factor = 1; factor <= 64; ++factor) {
    const Index grown = registry.find("nbody-lj").grow(base, factor, WeakRule::work).integer("size");
    EXPECT_NEAR(static_cast<double>(grown) / 32'000 / factor, 1, 0.01);
    EXPECT_EQ(size_for(grown), grown);
  }
  const Problem odd = describe({"nbody-lj", "--size", "1009"});
  EXPECT_EQ(odd.work, odd.size);
  EXPECT_NEAR(odd.other_rates_at_one_second.at(0).value, 0.005 * 2.156e-3 * 86'400, 1e-12);
}

TEST(NbodyLj, TakesTheBoxFromTheFileOrTheOption) {
  const std::string atoms = "Ar 0.25 0 0\nAr 8.75 0 0\n";
  const Path bare = shared_file("bare.xyz", "2\n\n" + atoms);
  const Path boxed = shared_file("boxed.xyz", "2\ncell: 10 10 10\n" + atoms);
  EXPECT_NEAR(solve({"nbody-lj", "--input", bare, "--box", "9.5,20,30", "--steps", "1"})
                  .result("initial_potential_energy"),
              0, 1e-12);
  EXPECT_NEAR(
      solve({"nbody-lj", "--input", boxed, "--box", "10", "--steps", "1"}).result("initial_potential_energy"),
      4 * (std::pow(1.5, -12) - std::pow(1.5, -6)), 1e-12);
  EXPECT_THAT([&] { describe({"nbody-lj", "--input", bare}); }, refuses_with("add --box"));
  EXPECT_THAT(
      [&] {
        describe({"nbody-lj", "--input", boxed, "--box", "11"});
      },
      refuses_with("leave box out"));
  EXPECT_THAT(
      [&] {
        describe({"nbody-lj", "--input", bare, "--box", "0.1"});
      },
      refuses_with("times the box's edge"));
  EXPECT_THAT(
      [&] {
        describe({"nbody-lj", "--input", boxed, "--size", "4"});
      },
      refuses_with("leave size out"));
  EXPECT_THAT([] { describe({"nbody-lj", "--box", "10"}); }, refuses_with("box needs an input"));
}

TEST(NbodyLj, EveryRankLearnsOfAFaultThatOneReads) {
  const Path nan = shared_file("nan.xyz", "3\ncell: 9 9 9\nAr 1 1 1\nAr 2 2 2\nAr 3 nan 3\n");
  EXPECT_THAT([&] { solve({"nbody-lj", "--input", nan}); }, all_refuse_with("line 5: it holds a NaN"));
  const Path other_cutoff = shared_file("cutoff.data", "\n1 atoms\nPair Coeffs\n1 1 1 3\nAtoms\n1 1 0 0 0\n");
  EXPECT_THAT(
      [&] {
        solve({"nbody-lj", "--input", other_cutoff, "--box", "9"});
      },
      all_refuse_with("give --cutoff 3"));
}

TEST(NbodyLj, SendsAboutWhatItsCostSays) {
  expect_traffic_as_costed({"nbody-lj", "--size", "4000", "--steps", "30"},
                           {.messages = 1.15, .bytes = 1.25});
}

}  // namespace
}  // namespace scalelab::test

// The trajectories, against dynamics that are computed plainly.
#include <fmt/format.h>
#include <omp.h>

#include <cmath>

#include "core/random.hpp"
#include "tests/support/solve.hpp"
#include "tests/support/strict_transport.hpp"
#include "workloads/builtin.hpp"
#include "workloads/lj/domain.hpp"

namespace scalelab::test::nbody_lj_dynamics_test {
namespace {

using Point = lj::Vec3<double>;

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

void expect_plain_dynamics(PlainDynamics system, const Arguments& more = {}, double tolerance = 1e-9,
                           int steps = steps_are_slow() ? 4 : 14) {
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

TEST(NbodyLj, RetracesUnobservedStepsThatMissedAPair) {
  // Two atoms fly apart from rest. The first step is so short that the next seven go unobserved, and in the
  // sixth one atom reaches a third that is not in its list. The shorter run ends before any agreement.
  for (const int steps : {7, 14}) {
    expect_plain_dynamics({.box = {12, 12, 12},
                           .positions = {{3, 3, 4.1}, {3, 3, 5}, {3, 3, 7.541}},
                           .velocities = {{}, {}, {}}},
                          {"--skin", "0.04"}, 1e-9, steps);
  }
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

}  // namespace
}  // namespace scalelab::test::nbody_lj_dynamics_test

#include "kernels/lj/lj_kernels.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <numeric>

#include "core/random.hpp"
#include "kernels/lj/atom_rules.hpp"
#include "tests/support/mpi_main.hpp"
#include "tests/support/test_device.hpp"

namespace scalelab::lj::lj_kernels_test {
namespace {

/// Atoms near the points of a cubic lattice, in no order.
template <class Real>
std::vector<Position<Real>> jittered_cube(Index side) {
  const RandomStream random(5, 0);
  const Index count = side * side * side;
  std::vector<Position<Real>> positions;
  for (Index i = 0; i < count; ++i) {
    const Index site = i * 7919 % count;
    const auto along = [&](Index index, Index axis) {
      return static_cast<Real>(static_cast<double>(2 * index + 1 - side) / 2 +
                               0.1 * random.centred(3 * i + axis));
    };
    positions.push_back(
        {{along(site % side, 0), along(site / side % side, 1), along(site / side / side, 2)}, 0});
  }
  return positions;
}

PairSpace space_of(Index side, double density, double cutoff) {
  const auto edge = static_cast<double>(side);
  return {{edge, edge, edge}, density, cutoff, cutoff + 0.3};
}

template <class T>
Buffer<T> on_device(Device& device, const std::vector<T>& values) {
  Buffer<T> buffer(device, std::ssize(values));
  upload(device, buffer.view(), values);
  return buffer;
}

/// Accelerations and energies, with the last third of the atoms as ghosts.
template <class Real>
std::vector<double> all_outputs(Kernels<Real>& kernels, Device& device,
                                std::vector<Position<Real>> positions) {
  const Index owned = (2 * std::ssize(positions) + 2) / 3;
  positions.emplace_back();
  Buffer<Position<Real>> slots = on_device(device, positions);
  Buffer<Vec3<Real>> accelerations(device, owned);
  Buffer<double> energies(device, owned);
  kernels.build_lists(slots.view(), owned);
  for (const Range range : {Range{0, owned / 3}, Range{owned / 3, owned}}) {
    kernels.accelerate(range, slots.view(), accelerations.view());
  }
  kernels.find_energies(slots.view(), energies.view());

  std::vector<double> outputs = download(device, energies.view());
  for (const Vec3<Real>& value : download(device, accelerations.view()))
    outputs.insert(outputs.end(), {value.x, value.y, value.z});
  return outputs;
}

template <class Real>
void expect_reference_outputs(double tolerance) {
  struct Case {
    Index side;
    double claimed_density;
    double cutoff;
  };
  Device& device = test::world().device();
  test::TestDevice host;
  // Too low a density makes the lists outgrow their room; a short cutoff leaves many of them empty.
  // The atoms come in no order, so a cluster's lie at all distances from one another.
  for (const Case& given : {Case{1, 1, 2.5},
                            {2, 1, 2.5},
                            {11, 1, 2.5},
                            {9, 0.01, 3.5},
                            {13, 1, 1.5},
                            {7, 1, 0.6},
                            {7, 1, 0.95}}) {
    const PairSpace space = space_of(given.side, given.claimed_density, given.cutoff);
    const auto positions = jittered_cube<Real>(given.side);
    const auto kernels = make_kernels<Real>(device, space);
    EXPECT_THAT(all_outputs(*kernels, device, positions),
                testing::Pointwise(testing::DoubleNear(tolerance),
                                   all_outputs(*make_reference_kernels<Real>(host, space), host, positions)))
        << kernels->name() << ", side " << given.side << ", cutoff " << given.cutoff;
  }
}

TEST(LjKernels, ForcesAndEnergiesMatchTheReferenceOnEveryTarget) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    expect_reference_outputs<double>(4e-12);
    expect_reference_outputs<float>(2e-3);
    if (test::on_gpu()) break;
  }
  hwy::SetSupportedTargetsForTest(0);
}

/// A GPU gives few atoms more threads each, and a scan's blocks several tiles only beyond two million counts.
TEST(LjKernels, ManyAtomsInManyCellsMatchTheCpu) {
  if (!test::on_gpu()) GTEST_SKIP() << "runs on a GPU";
  Device& device = test::world().device();
  test::TestDevice host;
  const PairSpace space = space_of(160, 1, 2.5);
  const auto positions = jittered_cube<double>(50);
  EXPECT_THAT(all_outputs(*make_kernels<double>(device, space), device, positions),
              testing::Pointwise(testing::DoubleNear(4e-12),
                                 all_outputs(*make_kernels<double>(host, space), host, positions)));
}

TEST(LjKernels, SelectsByRouteAndThenBySlot) {
  Device& device = test::world().device();
  const auto positions = jittered_cube<float>(17);
  std::vector<Route<float>> routes{
      {{{-9, -9, 2}, {9, 9, 9}}, {}}, {{{20, 20, 20}, {30, 30, 30}}, {}}, {{{-1, -9, -9}, {1, 0, 9}}, {}}};
  // A GPU takes routes 32 at a time.
  for (float x = -6; routes.size() < 40; x += 0.25F) routes.push_back({{{x, -9, -9}, {x + 1, -2, 9}}, {}});
  const Region<float> core{{-9, 0, -9}, {9, 9, 2}};
  const Range candidates{100, 4700};
  std::vector<std::pair<Index, Index>> expected;
  std::vector<Index> expected_counts(routes.size());
  for (Index route = 0; route < std::ssize(routes); ++route) {
    for (Index slot = candidates.begin; slot < candidates.end; ++slot) {
      if (!routes[route].region.contains(positions[slot].at)) continue;
      expected.emplace_back(route, slot);
      ++expected_counts[route];
    }
  }
  GrowingBuffer<Pick> picks(device);
  std::vector<Index> counts(routes.size());
  make_kernels<float>(device, space_of(17, 1, 2.5))
      ->select(on_device(device, positions).view(), candidates, {on_device(device, routes).view(), core},
               picks, counts);
  std::vector<std::pair<Index, Index>> picked;
  for (const Pick pick : download(device, picks.view())) picked.emplace_back(pick.route, pick.slot);
  EXPECT_EQ(counts, expected_counts);
  EXPECT_EQ(picked, expected);
}

TEST(LjKernels, SortsCrowdedCellsStablyAndDropsEmigrants) {
  Device& device = test::world().device();
  const auto positions = jittered_cube<float>(15);
  const Index count = std::ssize(positions);
  // In so much empty space, a cell holds hundreds of the atoms.
  const PairSpace space = space_of(200, 1e-4, 2.5);
  const Region<float> interior{{-5, -5, -5}, {4, 4, 4}};
  std::vector<Index> ids(count);
  for (Index i = 0; i < count; ++i) ids[i] = i % 7 == 0 ? id_of_emigrant : i;
  std::vector<Index> expected = ids;
  std::erase(expected, id_of_emigrant);
  const CellGrid grid = make_cell_grid(space, device.kind());
  const auto is_inside = [&](Index id) { return interior.contains(positions[id].at); };
  std::ranges::stable_sort(expected, {}, [&](Index id) {
    return std::pair(!is_inside(id), grid.place_on_path(positions[id].at));
  });

  auto old_positions = on_device(device, positions);
  auto old_velocities = on_device(device, std::vector<Vec3<float>>(count));
  auto old_ids = on_device(device, ids);
  Buffer<Position<float>> new_positions(device, count);
  Buffer<Vec3<float>> new_velocities(device, count);
  Buffer<Index> new_ids(device, count);
  const auto kernels = make_kernels<float>(device, space);
  kernels->sort({old_positions.view(), old_velocities.view(), old_ids.view()}, interior,
                {new_positions.view(), new_velocities.view(), new_ids.view()});
  const SortedAtoms sorted = kernels->count_sorted();
  EXPECT_EQ(sorted.interior, std::ranges::count_if(expected, is_inside));
  EXPECT_EQ(download(device, new_ids.view().first(sorted.all)), expected);
}

TEST(LjKernels, ThePathVisitsEachCellOnceWithoutAJump) {
  const CellGrid grid = make_cell_grid({{20, 12, 13}, 1, 2.5, 2.8}, DeviceKind::gpu);
  const auto centre = [](const CellAxis& axis, int cell) {
    return axis.low + (static_cast<float>(cell) + 0.5F) * axis.edge;
  };
  std::vector<Vec3<int>> path(grid.cells(), {-9, -9, -9});
  for (int i = 0; i < std::ssize(path); ++i) {
    const Vec3<int> cell{i % grid.x.cells, i / grid.x.cells % grid.y.cells, i / grid.x.cells / grid.y.cells};
    path.at(grid.place_on_path({centre(grid.x, cell.x), centre(grid.y, cell.y), centre(grid.z, cell.z)})) =
        cell;
  }
  for (std::size_t i = 1; i < path.size(); ++i) ASSERT_EQ((path[i] - path[i - 1]).squared(), 1) << i;
}

TEST(LjKernels, ReportsTheLargestMotionOfEachDrift) {
  Device& device = test::world().device();
  auto positions = jittered_cube<double>(13);
  const Index count = std::ssize(positions);
  positions.emplace_back();
  auto slots = on_device(device, positions);
  const auto accelerations = on_device(device, std::vector(count, Vec3<double>{0, 1, 0}));
  Buffer<Index> ids(device, count);
  Buffer<Position<double>> next_slots(device, count + 1);
  Buffer<Vec3<double>> next_velocities(device, count);
  const auto kernels = make_kernels<double>(device, space_of(13, 1, 1));
  kernels->build_lists(slots.view(), count);
  const auto motion_at = [&](double speed, bool keeps_motion = false) {
    std::vector<Vec3<double>> speeds(count);
    speeds.back().y = speed;
    auto velocities = on_device(device, speeds);
    kernels->kick_and_drift({slots.view().first(count), velocities.view(), ids.view()}, accelerations.view(),
                            {.kick = 2, .dt = 0.01, .longest_step = 1, .keeps_motion = keeps_motion}, {}, {},
                            {next_slots.view(), next_velocities.view(), {}});
    kernels->post_motion();
    return kernels->take_motion();
  };
  EXPECT_NEAR(motion_at(48), 0.25, 1e-6);
  EXPECT_NEAR(motion_at(8, true), 0.25, 1e-6) << "the larger motion is kept";
  EXPECT_EQ(motion_at(99), HUGE_VALF);
  EXPECT_NEAR(motion_at(8), 0.01, 1e-6);
  EXPECT_EQ(motion_at(std::nan("")), HUGE_VALF);
}

}  // namespace
}  // namespace scalelab::lj::lj_kernels_test

#include <hwy/targets.h>

#include <cmath>

#include "core/buffer.hpp"
#include "core/random.hpp"
#include "kernels/search/filter_bound.hpp"
#include "kernels/search/gpu_rounds.hpp"
#include "kernels/search/nearest.hpp"
#include "tests/support/mpi_main.hpp"

// One rank's kernel against the plain reference: the same ids, and the same distances to the last bit.

namespace scalelab::search::search_kernel_test {
namespace {

using test::on_gpu;

template <class Real>
struct Vectors {
  Index dim;
  std::vector<Real> base;
  std::vector<Real> queries;

  /// Replaces each value by `change(value, row)`.
  template <class Change>
  Vectors& with(const Change& change) {
    for (std::vector<Real>* values : {&base, &queries}) {
      for (Index i = 0; i < std::ssize(*values); ++i) {
        (*values)[i] = static_cast<Real>(change(static_cast<double>((*values)[i]), i / dim));
      }
    }
    return *this;
  }
};

template <class Real>
Vectors<Real> random_vectors(Index base, Index dim, Index queries) {
  const auto draw = [&](Index rows, std::uint64_t stream) {
    std::vector<Real> values(rows * dim);
    for (Index i = 0; i < rows * dim; ++i) values[i] = static_cast<Real>(RandomStream(7, stream).centred(i));
    return values;
  };
  return {dim, draw(base, 0), draw(queries, 1)};
}

template <class T>
Buffer<T> on_device(const std::vector<T>& values) {
  Buffer<T> buffer(test::world().device(), std::ssize(values));
  upload(test::world().device(), buffer.view(), values);
  return buffer;
}

/// Searches a shard, as if there were `twins` of it in all. Each list must begin with the shard's quota of
/// its true neighbours, since the others need not be among the k nearest of all twins.
template <class Real>
SearchCounts expect_exact(const Vectors<Real>& vectors, Index k, Index twins = 1) {
  Device& device = test::world().device();
  const Index dim = vectors.dim;
  const ShardShape shape{.ids = {0, std::ssize(vectors.base) / dim},
                         .dim = dim,
                         .k = k,
                         .queries = std::ssize(vectors.queries) / dim,
                         .shards = twins,
                         .quota = k / twins};
  const Buffer<Real> base = on_device(vectors.base);
  const Buffer<Real> queries = on_device(vectors.queries);
  Buffer<Neighbour> lists(device, shape.queries * k);
  poison(device, lists.view());
  const auto nearest = make_nearest<Real>(device, shape);
  nearest->build(base.view(), choose_frame<Real>(vectors.base, dim));
  nearest->search(queries.view(), lists.view(), [](View<double>, const auto& meanwhile) { meanwhile(); });

  const std::vector<Neighbour> found = download(device, lists.view());
  Index wrong = 0;
  for (Index q = 0; q < shape.queries; ++q) {
    const auto right =
        reference_nearest<Real>(vectors.base, std::span(vectors.queries).subspan(q * dim, dim), shape.quota);
    wrong += std::equal(right.begin(), right.end(), found.begin() + q * k) ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0) << shape.ids.size() << " x " << dim << ", " << shape.queries << " queries, k = " << k;
  return nearest->counts();
}

/// Exact, and without giving up on the filter.
template <class Real>
void expect_exact_and_filtered(const Vectors<Real>& vectors) {
  const SearchCounts counts = expect_exact(vectors, 10);
  EXPECT_LT(counts.exact_distances, 400 * std::ssize(vectors.queries) / vectors.dim);
  EXPECT_EQ(counts.rescans, 0);
}

template <class Real>
class SearchKernel : public testing::Test {};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(SearchKernel, Reals, );

TYPED_TEST(SearchKernel, MatchesTheReferenceForAwkwardSizes) {
  for (const auto [base, dim, queries, k] : {std::array<Index, 4>{0, 3, 2, 4},
                                             {1, 1, 1, 1},
                                             {65, 33, 65, 64},
                                             {700, 5, 3, 1024},
                                             {5003, 1, 13, 7},
                                             {4099, 17, 131, 1},
                                             {6007, 24, 9, 1024},
                                             {331, 1031, 101, 10}}) {
    expect_exact(random_vectors<TypeParam>(base, dim, queries), k);
  }
}

TYPED_TEST(SearchKernel, FiltersFarFromTheOrigin) {
  const double far = std::is_same_v<TypeParam, float> ? 1e5 : 1e13;
  expect_exact_and_filtered(
      random_vectors<TypeParam>(5000, 32, 20).with([&](double v, Index) { return far + v; }));
}

TYPED_TEST(SearchKernel, FiltersHugeAndTinyValues) {
  const auto sizes = std::is_same_v<TypeParam, float> ? std::array{3e38, 1e-41} : std::array{1e150, 1e-140};
  for (const double size : sizes) {
    expect_exact_and_filtered(
        random_vectors<TypeParam>(5000, 32, 20).with([&](double v, Index) { return size * v; }));
  }
}

TYPED_TEST(SearchKernel, FiltersABaseInWhichEachVectorIsNearerThanTheLast) {
  auto vectors = random_vectors<TypeParam>(20000, 8, 20);
  for (Index row = 0; row < 20000; ++row) vectors.base[row * 8] = static_cast<TypeParam>(20000 - row) / 500;
  expect_exact_and_filtered(vectors);
}

TYPED_TEST(SearchKernel, OutliersNeitherSpoilTheFilterNorGetLost) {
  auto vectors = random_vectors<TypeParam>(5000, 32, 40);
  expect_exact_and_filtered(vectors.with([](double v, Index row) { return row % 500 == 99 ? 1e30 * v : v; }));
  expect_exact(vectors.with([](double v, Index row) { return row % 500 == 9 ? 1e30 * v : v; }), 10);
}

TYPED_TEST(SearchKernel, IsExactForAWideSpreadOfLengths) {
  const auto spread = [](double v, Index row) { return std::ldexp(v, static_cast<int>(row % 41) * 4 - 80); };
  expect_exact(random_vectors<TypeParam>(3000, 9, 82).with(spread), 10);
}

/// Within a cluster, the scores are all rounding error: a bound that is too small loses neighbours here.
TYPED_TEST(SearchKernel, IsExactForTightClustersFarApart) {
  for (const Index dim : {1, 4, 300}) {
    for (const double width : {1e-1, 1e-3, 1e-5}) {
      const auto clustered = [&](double v, Index row) {
        return width * v + 0.77 * static_cast<double>(row % 5);
      };
      expect_exact(random_vectors<TypeParam>(1500, dim, 25).with(clustered), 10);
    }
  }
}

TYPED_TEST(SearchKernel, OverflowingCandidatesAreScannedAgain) {
  // Four different vectors: a quarter of the base ties with each query's k-th neighbour.
  auto vectors = random_vectors<TypeParam>(20000, 2, 5).with([](double v, Index) { return v < 0 ? -1 : 1; });
  EXPECT_EQ(expect_exact(vectors, 10).rescans > 0, on_gpu());
  expect_exact(vectors.with([](double, Index) { return 0; }), 100);
}

TYPED_TEST(SearchKernel, IsExactWhenEachVectorScannedIsNearerThanTheLast) {
  constexpr Index rows = 9000;
  auto vectors = random_vectors<TypeParam>(rows, 2, 5);
  for (Index position = 0; position < rows; ++position) {
    vectors.base[ScanOrder(rows).row_at(position) * 2] = static_cast<TypeParam>(rows - position);
  }
  const SearchCounts counts = expect_exact(vectors, 10);
  // The CPU puts off the exact distances, and each candidate is overtaken by the next.
  EXPECT_EQ(counts.exact_distances > 4 * rows, on_gpu());
  EXPECT_EQ(counts.rescans > 0, on_gpu());
}

/// These shards are large enough for a GPU to take its first thresholds from a sample.
TYPED_TEST(SearchKernel, IsExactWhateverTheSampleHolds) {
  constexpr Index rows = 12001;
  const auto fresh = [] { return random_vectors<TypeParam>(rows, 8, 67); };
  for (const Index k : {1, 10}) {
    ASSERT_EQ(plan_rounds({{0, rows}, 8, k, 67}).front().pick, Pick::best_of_runs);
    EXPECT_EQ(expect_exact(fresh(), k).rescans, 0);
  }
  expect_exact_and_filtered(fresh().with([](double v, Index row) { return row % 200 == 99 ? 1e30 * v : v; }));
  expect_exact(
      fresh().with([](double v, Index row) { return 1e-3 * v + 0.77 * static_cast<double>(row % 29); }), 10);
  // The sample is far from every query, and then too far for the filter to score.
  for (const double far : {1e2, 1e30}) {
    auto vectors = fresh();
    for (Index position = 0; position < rows / 4; ++position)
      vectors.base[ScanOrder(rows).row_at(position) * 8] = static_cast<TypeParam>(far);
    expect_exact(vectors, 10);
  }
}

TEST(SearchKernelCounts, LittleMoreThanTheAnswerIsMeasured) {
  EXPECT_LT(expect_exact(random_vectors<float>(12000, 32, 100), 10).exact_distances, 100 * 2 * 11);
}

TEST(SearchKernelCounts, SharedBoundsSpareExactDistances) {
  if (!on_gpu()) GTEST_SKIP() << "for the GPU";
  const auto vectors = random_vectors<float>(1024, 8, 2560);
  EXPECT_LT(4 * expect_exact(vectors, 200, 8).exact_distances,
            3 * expect_exact(vectors, 200).exact_distances);
}

TEST(SearchFilterBound, NoPairIsBeyondWhatItsFloorAllows) {
  // Vectors of one component, which the filter stores as they are, or off by its whole error either way.
  const double scale = 0x1p-300;
  const FilterBound bound(f16_filter, 1, scale);
  const RandomStream random(3, 0);
  for (Index i = 0; i < 3000; ++i) {
    const double x = 100 * random.centred(2 * i);
    const double q = i % 2 == 0 ? x : 100 * random.centred(2 * i + 1);
    const double error = 1 + 2 * f16_filter.storage_error * static_cast<double>(i % 3 - 1);
    const auto score = static_cast<float>(bound.bias(x * x) + x * q * error);
    const double farthest = bound.farthest(q * q, bound.floor(score, bound.bias(x * x), q * q));
    EXPECT_THAT(farthest * scale * scale - (x - q) * (x - q),
                testing::AllOf(testing::Ge(0), testing::Le(0.01 * (x * x + q * q))));
  }
  EXPECT_EQ(bound.farthest(1, bound.floor(0, FilterBound::uncovered_bias, 1)), HUGE_VAL);
}

TEST(SearchRounds, AreTheSameOnAShardWithOneVectorFewer) {
  for (const Index largest : {1, 129, 257, 10240, 262145}) {
    for (const Index k : {10, 100}) {
      const auto sharing_on = [&](Index rows) {
        const std::vector<Round> rounds = plan_rounds({{0, rows}, 128, k, 16000, 2, largest});
        EXPECT_EQ(rounds.back().positions.end, rows);
        EXPECT_GE(rounds.back().positions.size(), 0);
        std::vector<int> sharing(rounds.size());
        std::ranges::transform(rounds, sharing.begin(), &Round::shares_bounds);
        return sharing;
      };
      EXPECT_EQ(sharing_on(largest - 1), sharing_on(largest));
    }
  }
}

TEST(SearchRounds, CoverTheShardOnceInWholeTiles) {
  for (const Index rows : {0, 1, 64, 65, 10240, 125000, 262145, 5000001}) {
    for (const auto& [k, queries] : {std::pair<Index, Index>{1, 1}, {10, 10000}, {24, 300}, {1024, 10}}) {
      const ShardShape shape{{0, rows}, 128, k, queries};
      Index done = 0;
      for (const Round& round : plan_rounds(shape)) {
        EXPECT_EQ(round.positions.begin, done);
        EXPECT_EQ(round.positions.begin % tile_vectors, 0);
        EXPECT_LE(round.positions.size(), GpuLayout(shape).longest_round);
        if (round.pick != Pick::best_of_runs) done = round.positions.end;
      }
      EXPECT_EQ(done, rows);
    }
  }
}

TEST(SearchRounds, ThoseThatShareAreCountedWithoutPlanningThemAll) {
  for (const auto& [k, queries] :
       {std::pair<Index, Index>{10, 10}, {10, 10000}, {100, 7000}, {1024, 500}, {1024, 20000}}) {
    const ShardShape shape{{0, 100'000'000}, 128, k, queries, 8};
    const Index sharing = std::ranges::count_if(plan_rounds(shape), &Round::shares_bounds);
    EXPECT_EQ(sharing > 0, queries > 10);
    EXPECT_EQ(rounds_that_share(shape), sharing);
    EXPECT_EQ(rounds_that_share({{0, Index{1} << 60}, 128, k, queries, 8}), sharing);
  }
}

TEST(SearchScanOrder, DoesNotOverflowInAHugeShard) {
  const Index rows = (Index{1} << 40) + 1;
  const ScanOrder order(rows);
  EXPECT_EQ(order.row_at(rows - 1), rows - order.row_at(1));
}

TEST(SearchKernelAtScale, TakesManyBatchesAndLongRounds) {
  expect_exact(random_vectors<float>(150, 3, 17000), 3);
  expect_exact(random_vectors<float>(1200000, 4, 3), 10);
}

TEST(SearchKernelMerge, KeepsTheFirstKOfAllLists) {
  Device& device = test::world().device();
  const Neighbour none = no_neighbour();
  Buffer<Neighbour> lists =
      on_device<Neighbour>({{1, 5}, {2, 1}, {2, 7}, {3, 0}, none, none, none, none, none});
  const Buffer<Neighbour> others = on_device<Neighbour>({{1, 4},
                                                         {2, 0},
                                                         {9, 9},
                                                         {0, 8},
                                                         none,
                                                         none,
                                                         {1, 1},
                                                         {2, 2},
                                                         {3, 3},
                                                         {1, 6},
                                                         {5, 5},
                                                         none,
                                                         none,
                                                         none,
                                                         none,
                                                         {0, 4},
                                                         {2, 1},
                                                         {9, 9}});
  make_nearest<float>(device, {{0, 0}, 1, 3, 3})->merge(lists.view(), others.view());
  const std::vector<Neighbour> merged{{1, 4}, {1, 5}, {1, 6}, {0, 8}, {3, 0}, none, {0, 4}, {1, 1}, {2, 1}};
  EXPECT_EQ(download(device, lists.view()), merged);
}

TEST(SearchDistance, IsSummedInTheStatedOrderAndUnfused) {
  // Partial sums 1 and 5 meet first, and together they move 1; one at a time they would not.
  const std::array<double, 9> zeros{};
  const std::array<double, 9> pairs{1, 0x1.2p-27, 0, 0, 0, 0x1.2p-27};
  EXPECT_EQ(squared_distance(pairs.data(), zeros.data(), 9), 1 + 0x1p-52);
  // The last square loses 2^-54 before it is added; fused, that and the first would round up.
  const std::array<double, 9> fusable{0x1.2p-27, 0, 0, 0, 0, 0, 0, 0, 1 + 0x1p-27};
  EXPECT_EQ(squared_distance(fusable.data(), zeros.data(), 9), 1 + 0x1p-26);
}

TEST(SearchSimd, EveryTargetMatchesTheReference) {
  if (on_gpu()) GTEST_SKIP() << "for the CPU";
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    expect_exact_and_filtered(random_vectors<float>(3001, 19, 107));
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace scalelab::search::search_kernel_test

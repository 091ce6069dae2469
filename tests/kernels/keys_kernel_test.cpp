#include <hwy/targets.h>

#include <numeric>

#include "core/buffer.hpp"
#include "core/random.hpp"
#include "kernels/keys/buckets.hpp"
#include "kernels/keys/key_tree.hpp"
#include "kernels/keys/read_back.hpp"
#include "tests/support/mpi_main.hpp"

namespace scalelab::keys::keys_kernel_test {
namespace {

using test::world;

template <class T>
Buffer<T> on_device(const std::vector<T>& values) {
  Buffer<T> buffer(world().device(), std::ssize(values));
  upload(world().device(), buffer.view(), std::span(values));
  return buffer;
}

/// Keys of every magnitude, so that the small ones repeat.
std::vector<Key> skewed_keys(Index count, Index seed) {
  const RandomStream random(seed, 0);
  std::vector<Key> keys(count);
  for (Index i = 0; i < count; ++i)
    keys[i] = random.bits(2 * i) >> (i % 2 == 0 ? 0 : random.bits(2 * i + 1) % 64);
  return keys;
}

Index plain_lower_bound(const std::vector<Key>& keys, Key query) {
  return std::ranges::lower_bound(keys, query) - keys.begin();
}

void expect_lower_bounds(std::vector<Key> keys) {
  std::ranges::sort(keys);
  std::vector<Key> queries{0, 1, largest_key / 2, largest_key / 2 + 1, largest_key - 1, largest_key};
  for (const Key key : keys) queries.insert(queries.end(), {key - 1, key, key + 1});
  constexpr Index first_position = Index{5} << 32;
  std::vector<Index> expected;
  expected.reserve(queries.size());
  for (const Key query : queries) expected.push_back(first_position + plain_lower_bound(keys, query));

  const Index count = std::ssize(keys);
  keys.resize(padded_keys(count), largest_key);
  const Buffer<Key> leaves = on_device(keys);
  const Buffer<Key> asked = on_device(queries);
  Buffer<Index> positions(world().device(), asked.size());
  const auto tree = make_key_tree(world().device(), leaves.view());
  tree->build();
  tree->search(asked.view(), first_position, positions.view());
  EXPECT_EQ(download(world().device(), positions.view()), expected) << count << " keys";
}

TEST(KeyTree, MatchesLowerBoundAroundEveryFullTree) {
  for (const Index full : {1, 8, 16, 72, 648, 5832, 52488}) {
    for (const Index count : {full - 1, full, full + 1}) expect_lower_bounds(skewed_keys(count, count));
  }
}

TEST(KeyTree, TakesTheExtremesAsOrdinaryKeys) {
  for (const Key key : {Key{0}, Key{7}, largest_key}) expect_lower_bounds(std::vector(700, key));
  std::vector<Key> keys(300, 0);
  keys.resize(648, largest_key);
  expect_lower_bounds(keys);
}

TEST(KeyTree, EverySimdTargetMatchesLowerBound) {
  if (test::on_gpu()) GTEST_SKIP() << "for the CPU";
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    expect_lower_bounds(skewed_keys(6007, 1));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(KeyTree, TheIndexIsAnEighthOfTheKeys) {
  for (const Index count : {Index{1} << 20, Index{1} << 28, Index{1} << 50}) {
    EXPECT_NEAR(static_cast<double>(TreeLayout(count).index_keys()) / static_cast<double>(count), 0.125,
                1e-4);
  }
}

void expect_round_trip(Index buckets, int bins_in_bucket, Index count) {
  std::vector<Key> splitters = skewed_keys(buckets * bins_in_bucket - 1, 1);
  std::ranges::sort(splitters);
  const std::vector<Key> queries = skewed_keys(count, 1);
  std::vector<double> expected_sizes(buckets);
  for (const Key query : queries) ++expected_sizes[plain_lower_bound(splitters, query) / bins_in_bucket];

  Device& device = world().device();
  const auto sorter = make_buckets(device, {splitters, bins_in_bucket}, count);
  const Buffer<Key> asked = on_device(queries);
  Buffer<Key> sorted(device, count);
  Buffer<double> sizes(device, buckets);
  // The second sort must not see the counts of the first.
  for (int sort = 0; sort < 2; ++sort) {
    poison(device, sorted.view());
    sorter->count(asked.view(), sizes.view());
    for (const Half half : {Half::first, Half::second}) sorter->scatter(asked.view(), half, sorted.view());
    EXPECT_EQ(download(device, sizes.view()), expected_sizes);
  }
  const std::vector<Key> in_buckets = download(device, sorted.view());
  EXPECT_TRUE(
      std::ranges::is_sorted(in_buckets, {}, [&](Key query) { return plain_lower_bound(splitters, query); }));

  // Each query is its own answer.
  const Buffer<Index> echoes = on_device(std::vector<Index>(in_buckets.begin(), in_buckets.end()));
  Buffer<Index> answers(device, count);
  sorter->unsort(echoes.view(), answers.view());
  EXPECT_EQ(download(device, answers.view()), std::vector<Index>(queries.begin(), queries.end()));
}

TEST(Buckets, SortByOwnerAndBack) {
  for (const Index buckets : {2, 3, 7, 64, 2500}) {
    for (const Index count : {0, 1, 10007}) {
      SCOPED_TRACE(testing::Message() << buckets << " buckets, " << count << " queries");
      for (const int bins_in_bucket : {1, 3}) expect_round_trip(buckets, bins_in_bucket, count);
    }
  }
}

TEST(ReadBack, TakesTheValuesAsTheyWereAtItsStart) {
  Device& device = world().device();
  std::vector<double> expected(700);
  std::iota(expected.begin(), expected.end(), 1);
  Buffer<double> values = on_device(expected);
  const auto read_back = make_read_back(device, values.view());
  read_back->start();
  fill_zero(device, values.view());
  EXPECT_THAT(read_back->await(), testing::ElementsAreArray(expected));
  read_back->start();
  EXPECT_THAT(read_back->await(), testing::Each(0));
}

}  // namespace
}  // namespace scalelab::keys::keys_kernel_test

#pragma once

#include <array>
#include <memory>
#include <span>

#include "core/device.hpp"
#include "core/view.hpp"
#include "kernels/keys/tree_layout.hpp"

namespace scalelab::keys {

/// A query's *bin* is the number of splitters below it. Consecutive bins make up a bucket.
struct Binning {
  /// They are sorted, there is at least one, and there is one fewer than the bins of all buckets.
  std::span<const Key> splitters;
  int bins_in_bucket = 1;

  int bins() const { return narrow<int>(splitters.size() + 1); }
  int buckets() const { return bins() / bins_in_bucket; }
};

/// Takes several queries through the splitters together, so that their loads overlap.
template <std::size_t n>
constexpr std::array<int, n> bins_of(const std::array<Key, n>& queries, const Key* splitters, int count) {
  // Without a branch on the query, which would be mispredicted half of the time.
  std::array<int, n> bins{};
  for (; count > 1; count -= count / 2) {
    const Key* const middles = splitters + count / 2 - 1;
    for (std::size_t i = 0; i < n; ++i)
      bins[i] += static_cast<int>(middles[bins[i]] < queries[i]) * (count / 2);
  }
  for (std::size_t i = 0; i < n; ++i) bins[i] += static_cast<int>(splitters[bins[i]] < queries[i]);
  return bins;
}

/// The queries are scattered in two calls, so that the caller can do something in between.
enum class Half : std::uint8_t { first, second };

/// Sorts a fixed number of queries into buckets, and their answers back. No call waits for the device.
class Buckets {
 public:
  virtual ~Buckets() = default;

  /// Begins a sort, and writes the size of each bucket.
  virtual void count(View<const Key> queries, View<double> sizes) = 0;
  /// After both halves of the counted queries, the bins lie one after another, each in any order.
  virtual void scatter(View<const Key> queries, Half half, View<Key> sorted) = 0;
  /// Puts answers that lie as the last sorted queries did into the order of the queries.
  virtual void unsort(View<const Index> sorted, View<Index> answers) = 0;
};

std::unique_ptr<Buckets> make_cpu_buckets(Device& device, const Binning& binning, Index queries);
std::unique_ptr<Buckets> make_gpu_buckets(Device& device, const Binning& binning, Index queries);

inline std::unique_ptr<Buckets> make_buckets(Device& device, const Binning& binning, Index queries) {
  return device.kind() == DeviceKind::gpu ? make_gpu_buckets(device, binning, queries)
                                          : make_cpu_buckets(device, binning, queries);
}

}  // namespace scalelab::keys

#pragma once

#include <memory>
#include <span>

#include "core/device.hpp"
#include "core/view.hpp"
#include "kernels/keys/tree_layout.hpp"

namespace scalelab::keys {

/// A query's bucket is the number of splitters below it. They are sorted, and there is at least one.
constexpr Index bucket_of(Key query, const Key* splitters, Index count) {
  // Without a branch on the query, which would be mispredicted half of the time.
  Index first = 0;
  for (; count > 1; count -= count / 2)
    first += static_cast<Index>(splitters[first + count / 2 - 1] < query) * (count / 2);
  return first + static_cast<Index>(splitters[first] < query);
}

/// Sorts a fixed number of queries into buckets, and their answers back.
class Buckets {
 public:
  virtual ~Buckets() = default;

  /// Writes the buckets one after another, each in any order. Returns their sizes, on the host.
  virtual std::span<const Index> sort(View<const Key> queries, View<Key> sorted) = 0;
  /// Puts answers that lie as the last sorted queries did into the order of the queries.
  virtual void unsort(View<const Index> sorted, View<Index> answers) = 0;
};

std::unique_ptr<Buckets> make_cpu_buckets(Device& device, std::span<const Key> splitters, Index queries);
std::unique_ptr<Buckets> make_gpu_buckets(Device& device, std::span<const Key> splitters, Index queries);

inline std::unique_ptr<Buckets> make_buckets(Device& device, std::span<const Key> splitters, Index queries) {
  return device.kind() == DeviceKind::gpu ? make_gpu_buckets(device, splitters, queries)
                                          : make_cpu_buckets(device, splitters, queries);
}

}  // namespace scalelab::keys

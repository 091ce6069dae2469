#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/device.hpp"
#include "core/view.hpp"
#include "kernels/search/filter_frame.hpp"
#include "kernels/search/neighbour.hpp"

namespace scalelab::search {

struct ShardShape {
  /// The ids of the shard's vectors; may be empty.
  Range ids;
  Index dim = 0;
  Index k = 0;
  /// The most queries of one call.
  Index queries = 0;
  /// The shards that are searched together, and the vectors of the largest. None has over one fewer.
  Index shards = 1;
  Index largest_shard = ids.size();
  /// This shard's part of k. Those of all shards add up to k.
  Index quota = k;
};

/// Replaces each value by its greatest on any shard, and calls `meanwhile`, which must not touch the values.
/// Kernels of one kind call it alike on all shards.
using MaxOverShards = std::function<void(View<double> values, const std::function<void()>& meanwhile)>;

/// The work that the filter left over.
struct SearchCounts {
  Index exact_distances = 0;
  /// How often a query had more candidates than room, so that a part of the shard was scanned again.
  Index rescans = 0;
};

/// Exact nearest neighbours in one rank's shard: a fast filter that cannot lose a neighbour, then
/// `squared_distance` for what passes. Vectors lie row by row.
template <class Real>
class Nearest {
 public:
  virtual ~Nearest() = default;

  /// Packs the filter's copy of the shard. `base` must outlive the searches.
  virtual void build(View<const Real> base, const FilterFrame& frame) = 0;
  /// Writes one list for each query. It has all of the shard's vectors that are among the k nearest of all
  /// shards; a kernel may leave out others, if `max_over_shards` shows them to be too far.
  virtual void search(View<const Real> queries, View<Neighbour> lists,
                      const MaxOverShards& max_over_shards) = 0;
  /// Each list becomes the first k of itself and its counterparts. `others` holds any number of sets of
  /// counterparts, one set after another.
  virtual void merge(View<Neighbour> lists, View<const Neighbour> others) = 0;

  virtual void reset_counts() = 0;
  /// Waits for the device.
  virtual SearchCounts counts() = 0;
  /// The filter's arithmetic, and the units that do it.
  virtual std::string name() const = 0;
};

/// How many sets of counterparts a merge is given.
inline Index sets_to_merge(View<const Neighbour> lists, View<const Neighbour> others) {
  const Index sets = lists.empty() ? 0 : others.size() / lists.size();
  if (sets * lists.size() != others.size()) throw std::length_error("a merge is given a part of a set");
  return sets;
}

template <class Real>
std::unique_ptr<Nearest<Real>> make_cpu_nearest(Device& device, const ShardShape& shape);
template <class Real>
std::unique_ptr<Nearest<Real>> make_gpu_nearest(Device& device, const ShardShape& shape);

template <class Real>
std::unique_ptr<Nearest<Real>> make_nearest(Device& device, const ShardShape& shape) {
  return device.kind() == DeviceKind::gpu ? make_gpu_nearest<Real>(device, shape)
                                          : make_cpu_nearest<Real>(device, shape);
}

/// The bytes of a kernel's own buffers. gpu_layout.hpp has the GPU's.
double cpu_nearest_bytes(const ShardShape& shape, int threads);

}  // namespace scalelab::search

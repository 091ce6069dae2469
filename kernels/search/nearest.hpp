#pragma once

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
};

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
  /// Writes one list for each query.
  virtual void search(View<const Real> queries, View<Neighbour> lists) = 0;
  /// Each list becomes the first k of itself and its counterpart.
  virtual void merge(View<Neighbour> lists, View<const Neighbour> others) = 0;

  /// Calls with fewer queries than this lose speed.
  virtual Index efficient_queries() const = 0;
  virtual void reset_counts() = 0;
  /// Waits for the device.
  virtual SearchCounts counts() = 0;
  /// The filter's arithmetic, and the units that do it.
  virtual std::string name() const = 0;
};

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

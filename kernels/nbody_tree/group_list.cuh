#pragma once

#include "core/growing_buffer.hpp"
#include "kernels/nbody/each_body.cuh"
#include "kernels/nbody_tree/cells.hpp"

namespace scalelab::nbody {

/// The groups of a tree in the order in which they walk. A launch ends with its slowest warp, so the small
/// groups come last. The order is otherwise left to chance, and changes no sum.
struct GroupOrder {
  struct Counts {
    int large;
    int small;
  };

  /// The large groups fill it from the front, and the small ones from the back.
  int* slots;
  int slot_count;
  Counts* counts;

  __device__ int size() const { return counts->large + counts->small; }
  __device__ int operator[](int k) const {
    return slots[k < counts->large ? k : slot_count - 1 - (k - counts->large)];
  }
};

template <class Real>
struct ListGroup {
  const Cell<Real>* cells;
  const Extent<Real>* extents;
  GroupOrder order;

  /// The deepest groups have the most work, so the last cell goes first.
  __device__ void operator()(Index k) const {
    const int cell = order.slot_count - 1 - static_cast<int>(k);
    if (!cells[cell].is_group) return;
    if (extents[cell].bodies.size() > gpu_tree.largest_group / 2) {
      order.slots[atomicAdd(&order.counts->large, 1)] = cell;
    } else {
      order.slots[order.slot_count - 1 - atomicAdd(&order.counts->small, 1)] = cell;
    }
  }
};

/// Owns a GroupOrder, whose size only the GPU knows.
class GroupList {
 public:
  explicit GroupList(CudaDevice& device) : device_(&device), slots_(device), counts_(device, 1) {}

  template <class Real>
  void fill(View<const Cell<Real>> cells, const Extent<Real>* extents) {
    slots_.resize(cells.size());
    fill_zero(*device_, counts_.view());
    for_each_body(*device_, "listing groups", cells.size(),
                  ListGroup<Real>{cells.address(), extents, order()});
  }

  Index cell_count() const { return slots_.size(); }
  GroupOrder order() {
    return {slots_.view().address(), narrow<int>(slots_.size()), counts_.view().address()};
  }

 private:
  CudaDevice* device_;
  GrowingBuffer<int> slots_;
  Buffer<GroupOrder::Counts> counts_;
};

}  // namespace scalelab::nbody

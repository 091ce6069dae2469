#pragma once

#include "kernels/nbody_tree/cells.hpp"
#include "kernels/nbody_tree/warp_lanes.cuh"

namespace scalelab::nbody {

/// The cells that a warp has still to test. An entry is two siblings, or a last odd one.
class CellStack {
 public:
  static constexpr int capacity = 1024;

  /// `entries` is shared memory.
  __device__ explicit CellStack(unsigned* entries) : entries_(entries) {}

  __device__ bool empty() const { return size_ == 0; }

  /// Every lane pushes `count` cells from `first` on.
  __device__ void push(int first, int count) {
    push_pair(first, count);
    // Only the top of the tree has more than two children.
    for (int done = 2; __any_sync(whole_warp, count > done); done += 2) push_pair(first + done, count - done);
  }

  /// Shares out the top entries, two lanes to each. A lane that gets no cell gets -1.
  __device__ int pop() {
    const unsigned taken = min(size_, size_ < crowded ? walk_lanes / 2 : 1);
    size_ -= taken;
    __syncwarp();
    const unsigned entry = entries_[size_ + own_lane() / 2];
    __syncwarp();
    const unsigned sibling = own_lane() % 2;
    return own_lane() / 2 < taken && sibling <= entry % 2 ? static_cast<int>(entry / 2 + sibling) : -1;
  }

 private:
  /// Taking one entry at a time adds up to seven for each digit of the keys, and one for each other halving.
  static constexpr int depth_first_room =
      (octants - 1) * key_levels + most_top_levels + most_levels - key_bits + walk_lanes;
  /// From this size on, `pop` takes one entry, so that no tree can overflow the stack.
  static constexpr int crowded = capacity - depth_first_room - walk_lanes * octants / 2;
  static_assert(crowded > 0);

  __device__ void push_pair(int first, int count) {
    const unsigned pushing = __ballot_sync(whole_warp, count > 0);
    if (count > 0) entries_[size_ + place_among(pushing)] = 2U * first + (count > 1 ? 1 : 0);
    size_ += __popc(pushing);
  }

  unsigned* entries_;
  int size_ = 0;
};

}  // namespace scalelab::nbody

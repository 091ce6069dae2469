#pragma once

#include "kernels/nbody_tree/group_list.cuh"

// Which block of a GPU walks for which group. Blocks last, and claim one group after another.
//
// A walk with a head start has two launches that claim from one list. The *early* one runs on a side stream,
// and spares some multiprocessors for the exchange. The *late* one takes those over, and ends a little
// sooner. So the next walk is ready to fill the GPU as the early one's blocks end.

namespace scalelab::nbody {

/// NCCL takes up to 32 whole multiprocessors.
inline int spared_multiprocessors(const CudaDevice& gpu) {
  return std::clamp(gpu.properties().multiProcessorCount / 4, 1, 32);
}

/// All start at zero.
struct Claims {
  int groups;
  int early_blocks;
};

struct WalkSchedule {
  GroupOrder groups;
  Claims* claims;
  /// The multiprocessors that this launch spares, which makes it the early one.
  int spared;
  bool is_late;

  /// The block's next group, or a negative number if it has none. One thread of the block asks.
  __device__ int claim(bool is_first) const {
    if (is_first && spared > 0) {
      if (multiprocessor() < spared) return -1;
      atomicAdd(&claims->early_blocks, 1);
    }
    // An early block leaves only when no group is left, so the groups that are left to it are not lost.
    const volatile Claims& now = *claims;
    if (is_late && now.groups + now.early_blocks >= groups.size()) return -1;
    const int turn = atomicAdd(&claims->groups, 1);
    return turn < groups.size() ? groups[turn] : -1;
  }

 private:
  static __device__ int multiprocessor() {
    int number;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(number));
    return number;
  }
};

}  // namespace scalelab::nbody

#pragma once

#include "kernels/lj/cell_grid.hpp"
#include "kernels/lj/gpu_loops.cuh"

// The GPU's neighbour lists, and the kernel that fills them.

namespace scalelab::lj {

inline constexpr int warp_lanes = 32;
inline constexpr int list_threads = 128;
/// Candidates that a thread loads at once.
inline constexpr int candidate_batch = 8;

/// One thread works on one atom, and takes its neighbours four at a time. The n-th *quads* of 32 consecutive
/// atoms lie side by side, so that a warp reads 512 consecutive bytes.
struct QuadLists {
  uint4* quads;
  /// For each atom, in quads, as is the room that it has.
  int* lengths;
  int room;

  __device__ uint4* first_quad(Index atom) const {
    return quads + atom / warp_lanes * room * warp_lanes + atom % warp_lanes;
  }
};

/// Collects a thread's list in shared memory. Threads find neighbours at different moments; if each wrote its
/// quads as they filled, every write would be half of one of the memory's 32-byte sectors.
class QuadWriter {
 public:
  /// Enough for a liquid at the usual cutoff. Longer lists are written in instalments.
  static constexpr int capacity = 96;
  static_assert(capacity % 4 == 0, "padding must fit");
  using Stage = Slot[capacity][list_threads];

  __device__ QuadWriter(const QuadLists& lists, Index atom, Stage& stage)
      : first_(lists.first_quad(atom)), room_(lists.room), stage_(stage) {}

  __device__ void make_room_for(int entries) {
    if (staged_ + entries > capacity) write_whole_quads();
  }
  __device__ void add_if(bool wanted, Slot slot) {
    entry(staged_) = slot;
    staged_ += wanted ? 1 : 0;
  }
  /// Returns the list's length in quads, even if it had too little room.
  __device__ int finish(Slot spare) {
    while (staged_ % 4 != 0) add_if(true, spare);
    __syncwarp();
    write_whole_quads();
    return quads_;
  }

 private:
  __device__ Slot& entry(int index) { return stage_[index][threadIdx.x]; }

  __device__ void write_whole_quads() {
    int k = 0;
#pragma unroll 1
    for (; k + 4 <= staged_; k += 4, ++quads_) {
      if (quads_ < room_)
        first_[Index{quads_} * warp_lanes] = {entry(k), entry(k + 1), entry(k + 2), entry(k + 3)};
    }
    staged_ -= k;
#pragma unroll 1
    for (int rest = 0; rest < staged_; ++rest) entry(rest) = entry(k + rest);
  }

  uint4* first_;
  int room_;
  Stage& stage_;
  int staged_ = 0;
  int quads_ = 0;
};

/// An anchor with its slot, for one 16-byte load.
struct BinAnchor {
  const Vec3<float>* anchors;
  const Slot* order;
  float4* binned;

  __device__ void operator()(Index k) const {
    const Vec3<float> at = anchors[order[k]];
    binned[k] = {at.x, at.y, at.z, __uint_as_float(order[k])};
  }
};

struct Candidates {
  CellGrid grid;
  const Vec3<float>* anchors;
  const float4* binned;
  const Slot* starts;
  float reach;
  Slot spare;
};

/// `needed` is raised to the length of any list that has too little room.
__global__ void __launch_bounds__(list_threads)
    fill_lists(Candidates candidates, Index owned, QuadLists lists, int* needed) {
  const Index atom = thread_index();
  if (atom >= owned) return;
  const Vec3<float> at = candidates.anchors[atom];
  const float reach_squared = candidates.reach * candidates.reach;
  __shared__ QuadWriter::Stage stage;
  QuadWriter list(lists, atom, stage);
  candidates.grid.for_each_run(at, candidates.reach, [&](int first_cell, int end_cell) {
    const Slot end = __ldg(candidates.starts + end_cell);
#pragma unroll 1
    for (Slot first = __ldg(candidates.starts + first_cell); first < end; first += candidate_batch) {
      list.make_room_for(candidate_batch);
      float4 others[candidate_batch];
#pragma unroll
      for (int k = 0; k < candidate_batch; ++k)
        others[k] = __ldg(candidates.binned + min(first + k, end - 1));
#pragma unroll
      for (int k = 0; k < candidate_batch; ++k) {
        const Slot slot = __float_as_uint(others[k].w);
        const Vec3<float> apart = at - Vec3<float>{others[k].x, others[k].y, others[k].z};
        list.add_if((apart.squared() < reach_squared) & (slot != static_cast<Slot>(atom)) & (first + k < end),
                    slot);
      }
    }
  });
  const int length = list.finish(candidates.spare);
  lists.lengths[atom] = length;
  if (length > lists.room) atomicMax(needed, length);
}

}  // namespace scalelab::lj

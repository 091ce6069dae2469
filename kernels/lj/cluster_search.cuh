#pragma once

#include "kernels/lj/cell_grid.hpp"
#include "kernels/lj/cluster_lists.cuh"

// The kernel that fills the GPU's lists.

namespace scalelab::lj {

/// Puts an anchor beside its slot, for one 16-byte load.
template <class Real>
struct BinAnchor {
  const Position<Real>* slots;
  float4* binned;

  __device__ void operator()(Index place, Slot slot) const {
    const Vec3<float> at = slots[slot].at.template as<float>();
    binned[place] = {at.x, at.y, at.z, __uint_as_float(slot)};
  }
};

/// Atoms of a cluster that are searched for together. If they are fewer than four, one is repeated.
struct Targets {
  Vec3<float> at[cluster_atoms];

  __device__ Region<float> bounds() const {
    Region<float> box{at[0], at[0]};
#pragma unroll
    for (const Vec3<float>& next : at) {
      box = {{fminf(box.low.x, next.x), fminf(box.low.y, next.y), fminf(box.low.z, next.z)},
             {fmaxf(box.high.x, next.x), fmaxf(box.high.y, next.y), fmaxf(box.high.z, next.z)}};
    }
    return box;
  }

  __device__ float squared_distance_to(const Vec3<float>& point) const {
    float least = (at[0] - point).squared();
#pragma unroll
    for (int k = 1; k < cluster_atoms; ++k) least = fminf(least, (at[k] - point).squared());
    return least;
  }
};

/// Appends to one cluster's list, for a whole warp. It goes on counting when the room is used up.
class ListWriter {
 public:
  __device__ ListWriter(const ClusterLists& lists, Index first_atom)
      : entries_(reinterpret_cast<Slot*>(lists.first_quad(first_atom))),
        room_(lists.room * ClusterLists::round_entries) {}

  __device__ void append_if(bool wanted, Slot slot) {
    const unsigned ballot = __ballot_sync(all_lanes, wanted);
    const unsigned k = length_ + rank_in(ballot);
    if (wanted && k < room_) entries_[ClusterLists::place_of(k)] = slot;
    length_ += __popc(ballot);
  }

  /// Pads the last round, and returns the number of rounds.
  __device__ int finish(Slot spare) {
    append_if(lane_index() < (0 - length_) % ClusterLists::round_entries, spare);
    return static_cast<int>(length_ / ClusterLists::round_entries);
  }

 private:
  Slot* entries_;
  unsigned room_;
  unsigned length_ = 0;
};

/// One warp searches for one cluster. Each lane finds the run of binned atoms in one row of cells; the runs
/// are then joined, so that every lane has a candidate to try.
struct FillLists {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 6;
  /// So many candidates are joined at once. In a liquid at the usual cutoff that is all of them.
  static constexpr unsigned window = 320;

  CellGrid grid;
  const Vec3<float>* anchors;
  const float4* binned;
  const Slot* starts;
  float reach;
  Index owned;
  Slot spare;
  ClusterLists lists;
  /// This is raised to the length of any list that has too little room. Such a list is cut short.
  float* room_needed;

  struct Run {
    Slot begin = 0;
    Slot size = 0;
  };

  __device__ Run run_near(const Region<float>& box, int cell_y, int cell_z) const {
    const float dy = grid.y.gap(cell_y, box.low.y, box.high.y);
    const float dz = grid.z.gap(cell_z, box.low.z, box.high.z);
    const float left = reach * reach - dz * dz - dy * dy;
    if (left <= 0) return {};
    const float dx = left * rsqrtf(left);
    const Slot* row = starts + (cell_z * grid.y.cells + cell_y) * grid.x.cells;
    const Slot begin = __ldg(row + grid.x.cell_of(box.low.x - dx));
    return {begin, __ldg(row + grid.x.cell_of(box.high.x + dx) + 1) - begin};
  }

  /// Calls `visit(is_real, candidate)` on all lanes at once, until the runs of all are used up.
  template <class Visit>
  __device__ void for_each_candidate(Run run, const Visit& visit) const {
    __shared__ Slot windows[threads / warp_lanes][window];
    Slot* joined = windows[threadIdx.x / warp_lanes];
    unsigned end = run.size;
#pragma unroll
    for (int distance = 1; distance < warp_lanes; distance *= 2) {
      const unsigned before = __shfl_up_sync(all_lanes, end, distance);
      if (lane_index() >= distance) end += before;
    }
    const unsigned total = __shfl_sync(all_lanes, end, warp_lanes - 1);
    const unsigned begin = end - run.size;

    for (unsigned first = 0; first < total; first += window) {
      const unsigned count = min(window, total - first);
      __syncwarp();
      const unsigned stop = min(end, first + count);
      for (unsigned k = max(begin, first); k < stop; ++k) joined[k - first] = run.begin + (k - begin);
      __syncwarp();
#pragma unroll 1
      for (unsigned batch = 0; batch < count; batch += warp_lanes) {
        const unsigned k = batch + lane_index();
        visit(k < count, __ldg(binned + joined[min(k, count - 1)]));
      }
    }
  }

  __device__ void search(const Targets& targets, Range cluster, ListWriter& list) const {
    const Region<float> box = targets.bounds();
    const int first_y = grid.y.cell_of(box.low.y - reach);
    const int first_z = grid.z.cell_of(box.low.z - reach);
    const int width = grid.y.cell_of(box.high.y + reach) + 1 - first_y;
    const int rows = width * (grid.z.cell_of(box.high.z + reach) + 1 - first_z);
    for (int first = 0; first < rows; first += warp_lanes) {
      const int row = first + lane_index();
      const Run run = row < rows ? run_near(box, first_y + row % width, first_z + row / width) : Run{};
      for_each_candidate(run, [&](bool is_real, float4 candidate) {
        const Slot slot = __float_as_uint(candidate.w);
        const bool is_member = slot - static_cast<Slot>(cluster.begin) < static_cast<Slot>(cluster.size());
        const float squared = targets.squared_distance_to({candidate.x, candidate.y, candidate.z});
        list.append_if(is_real & !is_member & (squared < reach * reach), slot);
      });
    }
  }

  /// Where the grid's path jumps, a cluster's bounds could span the block. So its atoms are searched for in
  /// groups that lie too far apart to have a neighbour in common. `own` is the anchor of member lane % 4.
  template <class Visit>
  __device__ void for_each_group(const Vec3<float>& own, const Visit& visit) const {
    constexpr unsigned members = (1U << cluster_atoms) - 1;
    const float link = 2.01F * reach;
    // Bit 4 i + j says that members i and j are linked.
    const unsigned links =
        __ballot_sync(all_lanes, (own - shuffle(own, lane_index() / cluster_atoms)).squared() < link * link);
    const unsigned own_links = links >> lane_index() % cluster_atoms * cluster_atoms;
    for (unsigned left = members; left != 0;) {
      const int leader = __ffs(static_cast<int>(left)) - 1;
      unsigned group = 1U << leader;
#pragma unroll
      for (int hop = 1; hop < cluster_atoms; ++hop)
        group |= __ballot_sync(all_lanes, (own_links & group) != 0) & members;
      Targets targets;
#pragma unroll
      for (int k = 0; k < cluster_atoms; ++k)
        targets.at[k] = shuffle(own, (group >> k & 1) != 0 ? k : leader);
      visit(targets);
      left &= ~group;
    }
  }

  __device__ void operator()() const {
    const Index index = thread_index() / warp_lanes;
    const Range cluster{index * cluster_atoms, min((index + 1) * cluster_atoms, owned)};
    if (cluster.empty()) return;
    ListWriter list(lists, cluster.begin);
    for_each_group(anchors[min(cluster.begin + lane_index() % cluster_atoms, cluster.end - 1)],
                   [&](const Targets& targets) { search(targets, cluster, list); });
    const int length = list.finish(spare);
    if (lane_index() != 0) return;
    lists.lengths[index] = min(length, lists.room);
    if (length > lists.room) raise_to(room_needed, __int2float_ru(length));
  }
};

}  // namespace scalelab::lj

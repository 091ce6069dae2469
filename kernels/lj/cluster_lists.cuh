#pragma once

#include "kernels/lj/gpu_warp.cuh"

namespace scalelab::lj {

/// A cluster's list holds every slot within reach of any of its four atoms, but for those four. In a liquid
/// that is under twice the list of one atom. So the force kernel reads half as many entries and positions,
/// which are what bound it, and does twice the arithmetic.
///
/// Four threads share a list. In each *round* they take 16 entries, one *quad* each. The rounds of the eight
/// clusters of a warp lie side by side, so that it reads 512 consecutive bytes.
struct ClusterLists {
  static constexpr int round_entries = 4 * cluster_atoms;

  uint4* quads;
  /// The length of each cluster's list, and the room that each has, are in rounds.
  int* lengths;
  int room;

  /// The quad that an atom's thread takes in round r is r * warp_lanes further on.
  __device__ uint4* first_quad(Index atom) const {
    return quads + atom / warp_lanes * room * warp_lanes + atom % warp_lanes;
  }

  /// Where entry k lies, in slots from the first quad of its cluster. Entries are dealt out to the threads in
  /// turn, so that the positions which they fetch together are close in memory.
  __device__ static unsigned place_of(unsigned k) {
    return k / round_entries * (4 * warp_lanes) + k % cluster_atoms * 4 + k / cluster_atoms % 4;
  }
};

}  // namespace scalelab::lj

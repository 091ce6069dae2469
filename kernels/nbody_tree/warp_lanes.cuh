#pragma once

// The walk's blocks have a warp for each threadIdx.y.

namespace scalelab::nbody {

inline constexpr int walk_lanes = 32;
inline constexpr unsigned whole_warp = ~0U;

__device__ inline unsigned own_lane() { return threadIdx.x; }
/// How many of `lanes` come before this one.
__device__ inline int place_among(unsigned lanes) { return __popc(lanes & ((1U << own_lane()) - 1)); }

}  // namespace scalelab::nbody

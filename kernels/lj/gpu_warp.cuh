#pragma once

#include "kernels/lj/atoms.hpp"

// Where a thread is, and what the lanes of a whole warp tell one another.

namespace scalelab::lj {

inline constexpr int warp_lanes = 32;
inline constexpr unsigned all_lanes = 0xffffffff;

__device__ inline Index thread_index() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % warp_lanes); }

/// Counts the lanes of a ballot that come before this one.
__device__ inline int rank_in(unsigned ballot) { return __popc(ballot & ((1U << lane_index()) - 1)); }

__device__ inline double shuffle(double value, int lane) { return __shfl_sync(all_lanes, value, lane); }

template <class Real>
__device__ Vec3<Real> shuffle(const Vec3<Real>& value, int lane) {
  return {__shfl_sync(all_lanes, value.x, lane), __shfl_sync(all_lanes, value.y, lane),
          __shfl_sync(all_lanes, value.z, lane)};
}

/// Raises `most` to `value`. Neither may be negative, so that they are ordered as their bits are.
__device__ inline void raise_to(float* most, float value) {
  atomicMax(reinterpret_cast<int*>(most), __float_as_int(value));
}

}  // namespace scalelab::lj

#pragma once

#include "kernels/search/tile_packing.cuh"

namespace scalelab::search {

/// Finds the k-th greatest of some floats by a whole block, a byte at a time from the top.
class RadixSelect {
 public:
  /// Leaving out the last byte rounds the answer down by 2^-15 of itself at most.
  static constexpr int passes = 3;
  static constexpr int bins = 256;
  struct alignas(16) Memory {
    int histograms[passes][bins];
  };

  __device__ explicit RadixSelect(Memory& memory) : memory_(memory) {}

  /// At least k of the `count` values reach the answer. Its first barrier also covers the writing of
  /// `values`.
  __device__ float kth_greatest(const float* values, int count, int k) const {
    for (int i = threadIdx.x; i < passes * bins; i += blockDim.x) memory_.histograms[i / bins][i % bins] = 0;
    __syncthreads();
    unsigned prefix = 0;
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) {
      for (int i = threadIdx.x; i < count; i += blockDim.x) {
        const unsigned leading = ordered_bits(values[i]) >> (24 - 8 * pass);
        if (leading / bins == prefix) atomicAdd(&memory_.histograms[pass][leading % bins], 1);
      }
      __syncthreads();
      prefix = prefix * bins + bin_of_kth(memory_.histograms[pass], k);
    }
    // Rounding minus infinity down makes a NaN, which `fmaxf` drops.
    return fmaxf(value_of(prefix << (32 - 8 * passes)), -INFINITY);
  }

 private:
  static constexpr unsigned sign = 0x80000000;

  /// These integers are in the order of the floats.
  static __device__ unsigned ordered_bits(float value) {
    const unsigned bits = __float_as_uint(value);
    return (bits & sign) != 0 ? ~bits : bits | sign;
  }
  static __device__ float value_of(unsigned bits) {
    return __uint_as_float((bits & sign) != 0 ? bits ^ sign : ~bits);
  }

  /// Every warp works this out for itself, which saves a barrier. `k` becomes the rank within the bin.
  static __device__ int bin_of_kth(const int* histogram, int& k) {
    constexpr int lane_bins = bins / warp_lanes;
    const int lane = threadIdx.x % warp_lanes;
    const int* const mine = histogram + bins - lane_bins * (lane + 1);
    int own = 0;
#pragma unroll
    for (int b = 0; b < lane_bins; ++b) own += mine[b];
    int inclusive = own;
    for (int step = 1; step < warp_lanes; step *= 2) {
      const int higher = __shfl_up_sync(all_lanes, inclusive, step);
      inclusive += lane >= step ? higher : 0;
    }
    const int holder = __ffs(__ballot_sync(all_lanes, inclusive >= k)) - 1;
    k -= __shfl_sync(all_lanes, inclusive - own, holder);
    int bin = bins - 1 - lane_bins * holder;
    for (; histogram[bin] < k; --bin) k -= histogram[bin];
    return bin;
  }

  Memory& memory_;
};

}  // namespace scalelab::search

#pragma once

#include <cuda_fp16.h>

#include "kernels/search/filter_bound.hpp"
#include "kernels/search/gpu_layout.hpp"

// Vectors are packed as f16 in the order in which the lanes of a warp hand them to mma.m16n8k16:
// [tile][step][fragment][lane], 16 bytes each. A *fragment* is one step of 16 vectors. So a warp loads its
// operands straight from the cache, fully coalesced and for any dim, with no shared memory and no barrier.

namespace scalelab::search {

inline constexpr int warp_lanes = 32;
inline constexpr unsigned all_lanes = 0xffffffff;
inline constexpr int tile_fragments = tile_vectors / 16;
/// The uint4s of one step of a tile.
inline constexpr int step_words = tile_fragments * warp_lanes;

/// Queries are the rows of the product, and base vectors its columns.
enum class Operand { rows, columns };

struct Packing {
  const double* centre;
  double scale;
  FilterBound bound;
  Index dim;
  Index steps;
};

/// One warp stores a vector, or zeros for null, as number `index`. Returns its square.
template <Operand operand, class Real>
__device__ double pack_vector(const Packing& packing, const Real* vector, Index index, uint4* packed) {
  const int lane = threadIdx.x % warp_lanes;
  const auto framed = [&](Index j) {
    return vector != nullptr && j < packing.dim ? (vector[j] - packing.centre[j]) * packing.scale : 0.0;
  };
  double square = 0;
  for (Index j = lane; j < packing.dim; j += warp_lanes) square += framed(j) * framed(j);
  for (int half = warp_lanes / 2; half > 0; half /= 2) square += __shfl_xor_sync(all_lanes, square, half);

  const bool is_kept = packing.bound.covers(square);
  const auto stored = [&](Index j) { return __double2half(is_kept ? framed(j) : 0.0); };
  const int in_tile = index % tile_vectors;
  uint4* const first = packed + index / tile_vectors * packing.steps * step_words +
                       in_tile / 16 * warp_lanes + in_tile % 8 * 4;
  const int late_vector = in_tile / 8 % 2;
  for (Index pair = lane; pair < packing.steps * 8; pair += warp_lanes) {
    const int late_pair = pair / 4 % 2;
    const int word = operand == Operand::rows ? 2 * late_pair + late_vector : 2 * late_vector + late_pair;
    reinterpret_cast<__half2*>(first + pair / 8 * step_words + pair % 4)[word] =
        __halves2half2(stored(2 * pair), stored(2 * pair + 1));
  }
  return square;
}

__device__ inline Index global_warp() { return (Index{blockIdx.x} * blockDim.x + threadIdx.x) / warp_lanes; }

/// A warp takes each position, padding included.
template <class Real>
__global__ void pack_base(Packing packing, const Real* base, Index rows, ScanOrder order, uint4* packed,
                          float* biases) {
  const Index position = global_warp();
  const Real* vector = position < rows ? base + order.row_at(position) * packing.dim : nullptr;
  const double square = pack_vector<Operand::columns>(packing, vector, position, packed);
  if (threadIdx.x % warp_lanes != 0) return;
  biases[position] = position < rows ? packing.bound.bias(square) : FilterBound::padding_bias;
}

/// A warp takes each query, padding included. Until a round raises its threshold, every vector passes.
template <class Real>
__global__ void pack_queries(Packing packing, const Real* queries, Index count, uint4* packed,
                             double* squares, float* thresholds) {
  const Index query = global_warp();
  const Real* vector = query < count ? queries + query * packing.dim : nullptr;
  const double square = pack_vector<Operand::rows>(packing, vector, query, packed);
  if (threadIdx.x % warp_lanes != 0) return;
  squares[query] = square;
  thresholds[query] = query < count ? packing.bound.threshold(square, no_neighbour().distance)
                                    : FilterBound::padding_threshold;
}

}  // namespace scalelab::search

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
inline constexpr int filter_threads = 128;

/// Queries are the rows of the product, and base vectors its columns.
enum class Operand { rows, columns };

struct Packing {
  const double* centre;
  double scale;
  FilterBound bound;
  Index dim;
  Index steps;
};

/// By one warp. Stores a vector, or zeros for null, as number `index`. Returns its square.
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

/// One warp for each position, padding included.
template <class Real>
__global__ void pack_base(Packing packing, const Real* base, Index rows, ScanOrder order, uint4* packed,
                          float* biases) {
  const Index position = global_warp();
  const Real* vector = position < rows ? base + order.row_at(position) * packing.dim : nullptr;
  const double square = pack_vector<Operand::columns>(packing, vector, position, packed);
  if (threadIdx.x % warp_lanes != 0) return;
  biases[position] = position < rows ? packing.bound.bias(square) : FilterBound::padding_bias;
}

/// One warp for each query, padding included. The first round sets the real thresholds.
template <class Real>
__global__ void pack_queries(Packing packing, const Real* queries, Index count, uint4* packed,
                             double* squares, float* thresholds) {
  const Index query = global_warp();
  const Real* vector = query < count ? queries + query * packing.dim : nullptr;
  const double square = pack_vector<Operand::rows>(packing, vector, query, packed);
  if (threadIdx.x % warp_lanes != 0) return;
  squares[query] = square;
  thresholds[query] = FilterBound::padding_threshold;
}

/// sums (16 x 8) += rows (16 x 16) times columns (16 x 8). Lane 4 g + t has the sums of rows g and g + 8
/// in columns 2 t and 2 t + 1.
__device__ inline void multiply_add(float (&sums)[4], uint4 rows, unsigned early, unsigned late) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(rows.x), "r"(rows.y), "r"(rows.z), "r"(rows.w), "r"(early), "r"(late));
#else
  const auto half_step = [&](unsigned upper, unsigned lower, unsigned columns) {
#if __CUDA_ARCH__ >= 750
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(upper), "r"(lower), "r"(columns));
#else
    // Volta lacks this shape, so its lanes swap the operands and multiply in f32.
    const int lane = threadIdx.x % warp_lanes;
    const auto from = [](unsigned pair, int source) {
      const unsigned bits = __shfl_sync(all_lanes, pair, source);
      return __half22float2(__halves2half2(__ushort_as_half(bits & 0xffff), __ushort_as_half(bits >> 16)));
    };
    for (int t = 0; t < 4; ++t) {
      const float2 a[2] = {from(upper, lane / 4 * 4 + t), from(lower, lane / 4 * 4 + t)};
      const float2 b[2] = {from(columns, lane % 4 * 8 + t), from(columns, lane % 4 * 8 + 4 + t)};
      for (int i = 0; i < 4; ++i) {
        sums[i] = fmaf(a[i / 2].y, b[i % 2].y, fmaf(a[i / 2].x, b[i % 2].x, sums[i]));
      }
    }
#endif
  };
  half_step(rows.x, rows.y, early);
  half_step(rows.z, rows.w, late);
#endif
}

/// A lane's part of one step of both tiles.
struct StepOperands {
  uint4 queries[tile_fragments];
  uint4 base[tile_fragments];

  __device__ void load(const uint4* query_step, const uint4* base_step) {
#pragma unroll
    for (int f = 0; f < tile_fragments; ++f) {
      base[f] = __ldg(base_step + f * warp_lanes);
      queries[f] = __ldg(query_step + f * warp_lanes);
    }
  }
};

/// A lane's part of the 64 x 64 scores: 8 queries by 16 base vectors.
struct TileScores {
  static constexpr int queries = 2 * tile_fragments;
  static constexpr int pairs = 2 * tile_fragments;
  float sums[tile_fragments][pairs][4];

  __device__ float& at(int query, int vector) {
    return sums[query / 2][vector / 2][query % 2 * 2 + vector % 2];
  }

  __device__ void start_from(const float2 (&biases)[pairs]) {
#pragma unroll
    for (int q = 0; q < queries; ++q) {
#pragma unroll
      for (int v = 0; v < 2 * pairs; ++v) at(q, v) = v % 2 == 0 ? biases[v / 2].x : biases[v / 2].y;
    }
  }

  __device__ void add(const StepOperands& step) {
#pragma unroll
    for (int b = 0; b < tile_fragments; ++b) {
#pragma unroll
      for (int q = 0; q < tile_fragments; ++q) {
        multiply_add(sums[q][2 * b], step.queries[q], step.base[b].x, step.base[b].y);
        multiply_add(sums[q][2 * b + 1], step.queries[q], step.base[b].z, step.base[b].w);
      }
    }
  }

  /// A bit for each vector that reaches the threshold; nearly always none does.
  __device__ unsigned passing(int query, float threshold) {
    float best = at(query, 0);
#pragma unroll
    for (int v = 1; v < 2 * pairs; ++v) best = fmaxf(best, at(query, v));
    if (best < threshold) return 0;
    unsigned bits = 0;
#pragma unroll
    for (int v = 0; v < 2 * pairs; ++v) bits |= at(query, v) >= threshold ? 1U << v : 0;
    return bits;
  }
};

/// For each query, the positions that passed, relative to the round's first.
struct Candidates {
  int* positions;
  /// Counts on past the capacity, which tells of the overflow.
  int* counts;
  int capacity;

  __device__ void append(int query, int position) const {
    const int slot = atomicAdd(counts + query, 1);
    if (slot < capacity) positions[Index{query} * capacity + slot] = position;
  }
};

struct FilterRound {
  const uint4* queries;
  const float* thresholds;
  int query_tiles;
  /// From the round's first tile on.
  const uint4* base;
  const float* biases;
  int base_tiles;
  int tiles_per_warp;
  int steps;
};

/// Each warp takes one tile of queries along a run of base tiles. Neighbouring warps take the same run, so
/// it comes from memory once.
__global__ void __launch_bounds__(filter_threads, 2) filter_round(FilterRound round, Candidates candidates) {
  const int lane = threadIdx.x % warp_lanes;
  const int query_tile = global_warp() % round.query_tiles;
  const int first_tile = global_warp() / round.query_tiles * round.tiles_per_warp;
  const int end_tile = min(first_tile + round.tiles_per_warp, round.base_tiles);
  if (first_tile >= end_tile) return;

  const int first_query = query_tile * tile_vectors + lane / 4;
  const uint4* const queries = round.queries + Index{query_tile} * round.steps * step_words + lane;
  const uint4* base = round.base + Index{first_tile} * round.steps * step_words + lane;
  float thresholds[TileScores::queries];
#pragma unroll
  for (int q = 0; q < TileScores::queries; ++q) thresholds[q] = round.thresholds[first_query + 8 * q];
  float2 biases[TileScores::pairs];
  const auto load_biases = [&](int tile) {
    const float2* const first =
        reinterpret_cast<const float2*>(round.biases + tile * tile_vectors) + lane % 4;
#pragma unroll
    for (int p = 0; p < TileScores::pairs; ++p) biases[p] = __ldg(first + 4 * p);
  };

  // One step loads while the other is multiplied, also from one tile to the next.
  StepOperands even;
  StepOperands odd;
  even.load(queries, base);
  load_biases(first_tile);
  for (int tile = first_tile; tile < end_tile; ++tile) {
    TileScores scores;
    scores.start_from(biases);
#pragma unroll 1
    for (int step = 0; step < round.steps; step += 2) {
      odd.load(queries + Index{step + 1} * step_words, base + step_words);
      scores.add(even);
      base += 2 * step_words;
      even.load(queries + Index{step + 2 < round.steps ? step + 2 : 0} * step_words, base);
      scores.add(odd);
    }
    load_biases(tile + 1);
#pragma unroll
    for (int q = 0; q < TileScores::queries; ++q) {
      for (unsigned bits = scores.passing(q, thresholds[q]); bits != 0; bits &= bits - 1) {
        const int v = __ffs(bits) - 1;
        candidates.append(first_query + 8 * q, tile * tile_vectors + v / 2 * 8 + lane % 4 * 2 + v % 2);
      }
    }
  }
}

}  // namespace scalelab::search

#pragma once

#include "kernels/search/tile_packing.cuh"

// Scoring tiles of queries against tiles of base vectors, in registers.

namespace scalelab::search {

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

  /// Where a lane's v-th vector is in the tile, counted from its first.
  static __device__ int offset_of(int vector) { return vector / 2 * 8 + vector % 2; }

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

  __device__ float best(int query) {
    float best = at(query, 0);
#pragma unroll
    for (int v = 1; v < 2 * pairs; ++v) best = fmaxf(best, at(query, v));
    return best;
  }
};

/// All tiles of queries against base tiles of a round. Each warp takes one tile of queries along a *run*
/// of base tiles. Neighbouring warps take the same run, so it comes from memory once.
struct TileProduct {
  const uint4* queries;
  int query_tiles;
  /// The base and its biases start at the round's first tile.
  const uint4* base;
  const float* biases;
  /// The base tiles that are scored.
  int begin_tile;
  int end_tile;
  int tiles_in_run;
  int steps;

  __host__ __device__ int runs() const { return (end_tile - begin_tile + tiles_in_run - 1) / tiles_in_run; }
  __device__ int own_run() const { return static_cast<int>(global_warp()) / query_tiles; }
  __device__ int own_first_tile() const { return begin_tile + own_run() * tiles_in_run; }
  __device__ int own_query_tile() const { return static_cast<int>(global_warp()) % query_tiles; }
  /// The query of the lane's q-th row of scores.
  __device__ int own_query(int q) const {
    return own_query_tile() * tile_vectors + threadIdx.x % warp_lanes / 4 + 8 * q;
  }

  /// Calls `visit(scores, position)` for each tile of the warp's run, with the position of the lane's first
  /// vector in the round.
  template <class Visit>
  __device__ void score_run(Visit visit) const {
    const int lane = threadIdx.x % warp_lanes;
    const int first_tile = own_first_tile();
    const int run_end = min(first_tile + tiles_in_run, end_tile);
    const uint4* const query_steps = queries + Index{own_query_tile()} * steps * step_words + lane;
    const uint4* base_step = base + Index{first_tile} * steps * step_words + lane;
    float2 tile_biases[TileScores::pairs];
    const auto load_biases = [&](int tile) {
      const float2* const first = reinterpret_cast<const float2*>(biases + tile * tile_vectors) + lane % 4;
#pragma unroll
      for (int p = 0; p < TileScores::pairs; ++p) tile_biases[p] = __ldg(first + 4 * p);
    };

    // One step loads while the other is multiplied, also from one tile to the next.
    StepOperands even;
    StepOperands odd;
    even.load(query_steps, base_step);
    load_biases(first_tile);
    for (int tile = first_tile; tile < run_end; ++tile) {
      TileScores scores;
      scores.start_from(tile_biases);
#pragma unroll 1
      for (int step = 0; step < steps; step += 2) {
        prefetch_two_steps(base_step + prefetched_steps * step_words);
        odd.load(query_steps + Index{step + 1} * step_words, base_step + step_words);
        scores.add(even);
        base_step += 2 * step_words;
        even.load(query_steps + Index{step + 2 < steps ? step + 2 : 0} * step_words, base_step);
        scores.add(odd);
      }
      load_biases(tile + 1);
      visit(scores, tile * tile_vectors + lane % 4 * 2);
    }
  }

 private:
  /// With few queries the base must stream at the memory's full rate, which one step ahead is too little for.
  static constexpr int prefetched_steps = 4;

  /// `word` is the lane's own of the first step. Each lane asks for one line of 8 words, and none can fault.
  static __device__ void prefetch_two_steps(const uint4* word) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(word + 7 * (threadIdx.x % warp_lanes)));
  }
};

}  // namespace scalelab::search

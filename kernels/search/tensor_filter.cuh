#pragma once

#include "kernels/search/candidates.cuh"
#include "kernels/search/tile_scores.cuh"

// The two ways of picking candidates by their scores.

namespace scalelab::search {

inline constexpr int filter_threads = 128;
/// So many blocks fill a multiprocessor's registers.
inline constexpr int resident_filter_blocks = 2;

/// A *hit* is a lane's scores for one query, of which at least one passed. Claiming a slot among the
/// candidates takes as long as scoring half a tile, so a warp collects hits and claims for them all at once.
class HitQueue {
 public:
  struct Memory {
    float2 scores[TileScores::pairs][warp_lanes];
    int query[warp_lanes];
    int position[warp_lanes];
    float threshold[warp_lanes];
  };

  __device__ HitQueue(Memory& memory, const Candidates& candidates)
      : memory_(memory), candidates_(candidates) {}

  /// The whole warp offers row `q` of its scores. Nearly always, nothing passes.
  __device__ void offer(TileScores& scores, int q, float threshold, int query, int position) {
    const bool is_hit = scores.best(q) >= threshold;
    const unsigned hits = __ballot_sync(all_lanes, is_hit);
    if (hits == 0) return;
    if (size_ + __popc(hits) > warp_lanes) flush();
    const int entry = size_ + __popc(hits & ((1U << lane()) - 1));
    size_ += __popc(hits);
    if (!is_hit) return;
#pragma unroll
    for (int p = 0; p < TileScores::pairs; ++p)
      memory_.scores[p][entry] = {scores.at(q, 2 * p), scores.at(q, 2 * p + 1)};
    memory_.query[entry] = query;
    memory_.position[entry] = position;
    memory_.threshold[entry] = threshold;
  }

  __device__ void flush() {
    __syncwarp();
    if (lane() < size_) append(lane());
    size_ = 0;
    __syncwarp();
  }

 private:
  static __device__ int lane() { return threadIdx.x % warp_lanes; }

  __device__ void append(int entry) const {
    const auto score = [&](int v) {
      return reinterpret_cast<const float*>(&memory_.scores[v / 2][entry])[v % 2];
    };
    unsigned passed = 0;
#pragma unroll 4
    for (int v = 0; v < 2 * TileScores::pairs; ++v)
      passed |= score(v) >= memory_.threshold[entry] ? 1U << v : 0;
    const int query = memory_.query[entry];
    int slot = atomicAdd(candidates_.counts + query, __popc(passed));
    for (; passed != 0 && slot < candidates_.capacity; passed &= passed - 1) {
      const int v = __ffs(passed) - 1;
      candidates_.of(query)[slot++] = {memory_.position[entry] + TileScores::offset_of(v), score(v)};
    }
  }

  Memory& memory_;
  const Candidates& candidates_;
  int size_ = 0;
};

/// Every pair whose score reaches its query's threshold becomes a candidate.
__global__ void __launch_bounds__(filter_threads, resident_filter_blocks)
    pick_passing(TileProduct product, const float* thresholds, Candidates candidates) {
  __shared__ HitQueue::Memory memories[filter_threads / warp_lanes];
  if (product.own_run() >= product.runs()) return;
  const int first_query = product.own_query(0);
  float own_thresholds[TileScores::queries];
#pragma unroll
  for (int q = 0; q < TileScores::queries; ++q) own_thresholds[q] = thresholds[product.own_query(q)];

  HitQueue hits(memories[threadIdx.x / warp_lanes], candidates);
  product.score_run([&](TileScores& scores, int position) {
#pragma unroll
    for (int q = 0; q < TileScores::queries; ++q)
      hits.offer(scores, q, own_thresholds[q], first_query + 8 * q, position);
  });
  hits.flush();
}

/// Each query's best vector of each run becomes a candidate. That needs no thresholds, and with several times
/// k runs it finds most of the k nearest.
__global__ void __launch_bounds__(filter_threads, resident_filter_blocks)
    pick_best_of_runs(TileProduct product, Candidates candidates) {
  const int run = product.own_run();
  if (run >= product.runs()) return;
  ScoredPosition bests[TileScores::queries];
#pragma unroll
  for (ScoredPosition& best : bests)
    best = {product.own_first_tile() * tile_vectors, FilterBound::padding_bias};

  product.score_run([&](TileScores& scores, int position) {
#pragma unroll
    for (int q = 0; q < TileScores::queries; ++q) {
      const float score = scores.best(q);
      int offset = 0;
#pragma unroll
      for (int v = 1; v < 2 * TileScores::pairs; ++v)
        offset = scores.at(q, v) == score ? TileScores::offset_of(v) : offset;
      // A vector that the filter does not cover has the best score of all, wherever it lies.
      if (score > bests[q].score && score < FilterBound::uncovered_bias / 2)
        bests[q] = {position + offset, score};
    }
  });

#pragma unroll
  for (int q = 0; q < TileScores::queries; ++q) {
    ScoredPosition best = bests[q];
    // Four neighbouring lanes share a query.
    for (int step = 1; step < 4; step *= 2) {
      const ScoredPosition other{__shfl_xor_sync(all_lanes, best.position, step),
                                 __shfl_xor_sync(all_lanes, best.score, step)};
      if (other.score > best.score) best = other;
    }
    if (threadIdx.x % 4 == 0) candidates.of(product.own_query(q))[run] = best;
  }
}

}  // namespace scalelab::search

#pragma once

#include "kernels/search/candidates.cuh"
#include "kernels/search/gpu_rounds.hpp"
#include "kernels/search/radix_select.cuh"

// Thresholds that need no exact distance: from a sample's scores, and from other shards. A shard's *bound*
// for a query is a squared distance within which it has its quota of vectors.

namespace scalelab::search {

inline constexpr int sample_threads = 64;
inline constexpr int bound_threads = 256;

/// What the shard knows of a batch of queries.
struct QueryLimits {
  FilterBound filter;
  const double* squares;
  float* thresholds;
  double* bounds;
  int k;
  int quota;
};

/// A block takes each query, whose candidates are the best vectors of `runs` runs at the shard's beginning.
__global__ void __launch_bounds__(sample_threads)
    weigh_sample(QueryLimits limits, Candidates candidates, int runs, const float* biases) {
  __shared__ float floors[most_runs];
  __shared__ RadixSelect::Memory select_memory;
  const Index query = blockIdx.x;
  const double square = limits.squares[query];
  for (int run = threadIdx.x; run < runs; run += sample_threads) {
    const ScoredPosition best = candidates.of(query)[run];
    floors[run] = limits.filter.floor(best.score, biases[best.position], square);
  }
  const RadixSelect select(select_memory);
  const float threshold = select.kth_greatest(floors, runs, limits.k);
  double bound = 0;
  if (limits.quota == limits.k) {
    bound = limits.filter.farthest(square, threshold);
  } else if (limits.quota > 0) {
    __syncthreads();
    bound = limits.filter.farthest(square, select.kth_greatest(floors, runs, limits.quota));
  }
  if (threadIdx.x != 0) return;
  limits.thresholds[query] = fmaxf(limits.thresholds[query], threshold);
  limits.bounds[query] = bound;
  candidates.counts[query] = 0;
}

__global__ void take_bounds_from_lists(QueryLimits limits, Index count, const Neighbour* lists) {
  const Index query = Index{blockIdx.x} * bound_threads + threadIdx.x;
  if (query >= count) return;
  limits.bounds[query] = limits.quota > 0 ? lists[query * limits.k + limits.quota - 1].distance : 0;
}

/// The bounds are now the greatest of all shards', so k vectors of the base are within each.
__global__ void tighten_thresholds(QueryLimits limits, Index count) {
  const Index query = Index{blockIdx.x} * bound_threads + threadIdx.x;
  if (query >= count) return;
  limits.thresholds[query] =
      fmaxf(limits.thresholds[query], limits.filter.threshold(limits.squares[query], limits.bounds[query]));
}

}  // namespace scalelab::search

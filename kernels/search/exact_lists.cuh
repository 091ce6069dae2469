#pragma once

#include "kernels/search/tensor_filter.cuh"

// The exact side of the GPU search. One block keeps one query's list.

namespace scalelab::search {

inline constexpr int list_threads = 128;

/// `squared_distance`, by 8 neighbouring lanes that hold one partial sum each. The whole warp must call it.
template <class Real>
__device__ double shared_squared_distance(const Real* a, const Real* b, Index dim) {
  double sum = 0;
#pragma unroll 8
  for (Index j = threadIdx.x % partial_sums; j < dim; j += partial_sums) {
    const double difference = __dsub_rn(__ldg(a + j), __ldg(b + j));
    sum = __dadd_rn(sum, __dmul_rn(difference, difference));
  }
  for (int half = partial_sums / 2; half > 0; half /= 2) {
    sum = __dadd_rn(sum, __shfl_xor_sync(all_lanes, sum, half));
  }
  return sum;
}

/// The number of leading elements for which `is_before` holds.
template <class Predicate>
__device__ int count_before(const Neighbour* sorted, int size, Predicate is_before) {
  int low = 0;
  while (low < size) {
    const int middle = (low + size) / 2;
    if (is_before(sorted[middle])) {
      low = middle + 1;
    } else {
      size = middle;
    }
  }
  return low;
}

/// By the block: the first k of a list and `count` sorted others. Each element finds its own place.
__device__ inline void merge_sorted(const Neighbour* list, int k, const Neighbour* others, int count,
                                    Neighbour* merged) {
  for (int i = threadIdx.x; i < k; i += list_threads) {
    const Neighbour own = list[i];
    const int place = i + count_before(others, count, [&](Neighbour other) { return other < own; });
    if (place < k) merged[place] = own;
  }
  for (int i = threadIdx.x; i < count; i += list_threads) {
    const Neighbour other = others[i];
    const int place = i + count_before(list, k, [&](Neighbour own) { return !(other < own); });
    if (place < k) merged[place] = other;
  }
}

/// Needs shared memory for 2 k neighbours.
__global__ void __launch_bounds__(list_threads)
    merge_lists(Neighbour* lists, const Neighbour* others, int k) {
  extern __shared__ Neighbour two_lists[];
  const Index first = Index{blockIdx.x} * k;
  for (int i = threadIdx.x; i < k; i += list_threads) {
    two_lists[i] = lists[first + i];
    two_lists[k + i] = others[first + i];
  }
  __syncthreads();
  merge_sorted(two_lists, k, two_lists + k, k, lists + first);
}

/// By the block: sorts at most `list_threads` different neighbours by counting.
__device__ inline void sort_distinct(const Neighbour* unsorted, int count, Neighbour* sorted) {
  if (threadIdx.x >= count) return;
  const Neighbour own = unsorted[threadIdx.x];
  int place = 0;
  for (int i = 0; i < count; ++i) place += unsorted[i] < own;
  sorted[place] = own;
}

template <class Real>
struct RefineRound {
  const Real* base;
  ShardShape shape;
  ScanOrder order;
  /// The first round has no thresholds yet, and so no candidates: it takes all its positions.
  Range positions;
  const Real* queries;
  const double* squares;
  FilterBound bound;
  float* thresholds;
  Neighbour* lists;
  SearchCounts* counts;
};

__device__ inline void add_atomically(Index* total, Index value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(total), static_cast<unsigned long long>(value));
}

/// Puts a round's candidates into the lists by their exact distances, and tightens the thresholds. A query
/// whose candidates overflowed takes every position of the round. Needs shared memory for 2 k neighbours.
template <class Real>
__global__ void __launch_bounds__(list_threads) refine_round(RefineRound<Real> round, Candidates candidates) {
  extern __shared__ Neighbour two_lists[];
  __shared__ Neighbour better[list_threads];
  __shared__ Neighbour sorted[list_threads];
  __shared__ int better_count;

  const Index query = blockIdx.x;
  const Index dim = round.shape.dim;
  const int k = round.shape.k;
  const bool is_first = round.positions.begin == 0;
  const int passed = is_first ? 0 : candidates.counts[query];
  const bool overflowed = passed > candidates.capacity;
  const bool takes_all = is_first || overflowed;
  const int count = takes_all ? static_cast<int>(round.positions.size()) : passed;
  if (count == 0 && !is_first) return;

  Neighbour* list = two_lists;
  Neighbour* spare = two_lists + k;
  for (int i = threadIdx.x; i < k; i += list_threads) {
    list[i] = is_first ? no_neighbour() : round.lists[query * k + i];
  }
  for (int done = 0; done < count; done += list_threads) {
    if (threadIdx.x == 0) better_count = 0;
    __syncthreads();
    const int end = min(count, done + list_threads);
    for (int first = done; first < end; first += list_threads / partial_sums) {
      const int own = first + threadIdx.x / partial_sums;
      const int slot = min(own, end - 1);
      const int offset = takes_all ? slot : candidates.positions[query * candidates.capacity + slot];
      const Index row = round.order.row_at(round.positions.begin + offset);
      const Neighbour found{shared_squared_distance(round.base + row * dim, round.queries + query * dim, dim),
                            round.shape.ids.begin + row};
      if (own < end && threadIdx.x % partial_sums == 0 && found < list[k - 1]) {
        better[atomicAdd(&better_count, 1)] = found;
      }
    }
    __syncthreads();
    const int gained = better_count;
    sort_distinct(better, gained, sorted);
    __syncthreads();
    if (gained == 0) continue;
    merge_sorted(list, k, sorted, gained, spare);
    Neighbour* const merged = spare;
    spare = list;
    list = merged;
  }
  __syncthreads();

  for (int i = threadIdx.x; i < k; i += list_threads) round.lists[query * k + i] = list[i];
  if (threadIdx.x != 0) return;
  round.thresholds[query] = round.bound.threshold(round.squares[query], list[k - 1].distance);
  candidates.counts[query] = 0;
  add_atomically(&round.counts->exact_distances, count);
  if (overflowed) add_atomically(&round.counts->rescans, 1);
}

}  // namespace scalelab::search

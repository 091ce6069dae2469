#pragma once

#include "kernels/search/tile_packing.cuh"

// The exact side of the GPU search. One block keeps one query's list.

namespace scalelab::search {

inline constexpr int list_threads = 128;

/// Computes `squared_distance` by 8 neighbouring lanes that hold one partial sum each. The whole warp must
/// call it.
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

/// The block writes the first k of a list and `count` sorted others. Each element finds its own place.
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

/// A block takes each list, and needs shared memory for 3 k neighbours. `others` has `sets` lists for each.
__global__ void __launch_bounds__(list_threads)
    merge_lists(Neighbour* lists, const Neighbour* others, int sets, int k) {
  extern __shared__ Neighbour three_lists[];
  Neighbour* list = three_lists;
  Neighbour* spare = three_lists + k;
  Neighbour* const other = three_lists + 2 * k;
  const Index first = Index{blockIdx.x} * k;
  for (int i = threadIdx.x; i < k; i += list_threads) list[i] = lists[first + i];
  for (int set = 0; set < sets; ++set) {
    for (int i = threadIdx.x; i < k; i += list_threads)
      other[i] = others[Index{set} * gridDim.x * k + first + i];
    __syncthreads();
    merge_sorted(list, k, other, k, spare);
    __syncthreads();
    Neighbour* const merged = spare;
    spare = list;
    list = merged;
  }
  for (int i = threadIdx.x; i < k; i += list_threads) lists[first + i] = list[i];
}

/// The block sorts at most `list_threads` different neighbours by counting.
__device__ inline void sort_distinct(const Neighbour* unsorted, int count, Neighbour* sorted) {
  if (threadIdx.x >= count) return;
  const Neighbour own = unsorted[threadIdx.x];
  int place = 0;
  for (int i = 0; i < count; ++i) place += unsorted[i] < own;
  sorted[place] = own;
}

/// A list in shared memory, which the whole block improves.
class SharedList {
 public:
  struct Memory {
    Neighbour better[list_threads];
    Neighbour sorted[list_threads];
    int better_count;
  };

  /// `two_lists` has room for 2 k. The list starts as `start`, or empty for null.
  __device__ SharedList(Memory& memory, Neighbour* two_lists, int k, const Neighbour* start)
      : memory_(memory), list_(two_lists), spare_(two_lists + k), k_(k) {
    for (int i = threadIdx.x; i < k; i += list_threads)
      list_[i] = start != nullptr ? start[i] : no_neighbour();
    __syncthreads();
  }

  __device__ Neighbour operator[](int i) const { return list_[i]; }

  /// Offers `count` neighbours that it has not seen. Eight neighbouring lanes call each `measure(i)`.
  template <class Measure>
  __device__ void offer(int count, Measure measure) {
    for (int done = 0; done < count; done += list_threads) {
      if (threadIdx.x == 0) memory_.better_count = 0;
      __syncthreads();
      const int end = min(count, done + list_threads);
      // A warp leaves as a whole, since its lanes shuffle.
      constexpr int in_warp = warp_lanes / partial_sums;
      for (int own = done + threadIdx.x / partial_sums; own / in_warp * in_warp < end;
           own += list_threads / partial_sums) {
        const Neighbour found = measure(min(own, end - 1));
        if (own < end && threadIdx.x % partial_sums == 0 && found < list_[k_ - 1])
          memory_.better[atomicAdd(&memory_.better_count, 1)] = found;
      }
      __syncthreads();
      take_in_better();
    }
  }

 private:
  __device__ void take_in_better() {
    const int gained = memory_.better_count;
    sort_distinct(memory_.better, gained, memory_.sorted);
    __syncthreads();
    if (gained == 0) return;
    merge_sorted(list_, k_, memory_.sorted, gained, spare_);
    Neighbour* const merged = spare_;
    spare_ = list_;
    list_ = merged;
    __syncthreads();
  }

  Memory& memory_;
  Neighbour* list_;
  Neighbour* spare_;
  int k_;
};

}  // namespace scalelab::search

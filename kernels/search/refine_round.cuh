#pragma once

#include "kernels/search/candidates.cuh"
#include "kernels/search/exact_lists.cuh"
#include "kernels/search/gpu_rounds.hpp"
#include "kernels/search/radix_select.cuh"

namespace scalelab::search {

/// So many candidates are weighed against each other at once.
inline constexpr int sifted_at_once = 512;

template <class Real>
struct RefineRound {
  const Real* base;
  const float* biases;
  ShardShape shape;
  ScanOrder order;
  Round round;
  const Real* queries;
  const double* squares;
  FilterBound bound;
  float* thresholds;
  Neighbour* lists;
  SearchCounts* counts;

  /// A block's shared memory holds two lists, and then the floors of a list and of some candidates.
  std::size_t shared_bytes() const {
    return 2 * shape.k * sizeof(Neighbour) + (shape.k + sifted_at_once) * sizeof(float);
  }
};

/// The positions of the candidates that were left by sifting.
struct Survivors {
  int positions[sifted_at_once];
  int count;
};

/// The block keeps those of `count` candidates that reach the query's threshold, and the k-th greatest floor
/// among them and the list. The others cannot be neighbours, and are spared their exact distances.
template <class Real>
__device__ void sift(const RefineRound<Real>& task, const SharedList& list, const ScoredPosition* candidates,
                     int count, float* floors, Survivors& survivors) {
  __shared__ RadixSelect::Memory select_memory;
  const int k = task.shape.k;
  const double square = task.squares[blockIdx.x];
  const float* const biases = task.biases + task.round.positions.begin;
  for (int i = threadIdx.x; i < count; i += list_threads)
    floors[k + i] = task.bound.floor(candidates[i].score, biases[candidates[i].position], square);
  for (int i = threadIdx.x; i < k; i += list_threads)
    floors[i] = task.bound.threshold(square, list[i].distance);
  const float threshold =
      fmaxf(task.thresholds[blockIdx.x], RadixSelect(select_memory).kth_greatest(floors, k + count, k));

  if (threadIdx.x == 0) survivors.count = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += list_threads) {
    if (candidates[i].score >= threshold)
      survivors.positions[atomicAdd(&survivors.count, 1)] = candidates[i].position;
  }
  __syncthreads();
}

__device__ inline void add_atomically(Index* total, Index value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(total), static_cast<unsigned long long>(value));
}

/// A block puts a query's candidates into its list by their exact distances, and tightens its threshold. If
/// the candidates overflowed, it takes every position of the round.
template <class Real>
__global__ void __launch_bounds__(list_threads) refine_round(RefineRound<Real> task, Candidates candidates) {
  extern __shared__ Neighbour two_lists[];
  __shared__ SharedList::Memory list_memory;
  __shared__ Survivors survivors;

  const Index query = blockIdx.x;
  const Index dim = task.shape.dim;
  const int k = task.shape.k;
  const Range positions = task.round.positions;
  const bool is_filtered = task.round.pick != Pick::all;
  const int passed = is_filtered ? candidates.counts[query] : 0;
  const bool overflowed = passed > candidates.capacity;
  if (passed == 0 && positions.begin > 0) return;

  SharedList list(list_memory, two_lists, k, positions.begin > 0 ? task.lists + query * k : nullptr);
  const auto measure = [&](int position) {
    const Index row = task.order.row_at(positions.begin + position);
    return Neighbour{shared_squared_distance(task.base + row * dim, task.queries + query * dim, dim),
                     task.shape.ids.begin + row};
  };
  int measured = 0;
  if (!is_filtered || overflowed) {
    measured = static_cast<int>(positions.size());
    list.offer(measured, measure);
  } else {
    for (int done = 0; done < passed; done += sifted_at_once) {
      sift(task, list, candidates.of(query) + done, min(sifted_at_once, passed - done),
           reinterpret_cast<float*>(two_lists + 2 * k), survivors);
      measured += survivors.count;
      list.offer(survivors.count, [&](int i) { return measure(survivors.positions[i]); });
    }
  }

  for (int i = threadIdx.x; i < k; i += list_threads) task.lists[query * k + i] = list[i];
  if (threadIdx.x != 0) return;
  task.thresholds[query] =
      fmaxf(task.thresholds[query], task.bound.threshold(task.squares[query], list[k - 1].distance));
  candidates.counts[query] = 0;
  add_atomically(&task.counts->exact_distances, measured);
  if (overflowed) add_atomically(&task.counts->rescans, 1);
}

}  // namespace scalelab::search

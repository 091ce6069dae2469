#pragma once

#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>
#include <span>

#include "backends/cuda/cuda_device.hpp"
#include "core/growing_buffer.hpp"
#include "kernels/lj/atoms.hpp"

namespace scalelab::lj {

inline constexpr int loop_threads = 256;

inline unsigned blocks_for(Index count, int threads = loop_threads) {
  return narrow<unsigned>(ceil_div(count, threads));
}

__device__ inline Index thread_index() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

template <class Rule>
__global__ void __launch_bounds__(loop_threads) apply_rule(Index count, Rule rule) {
  if (thread_index() < count) rule(thread_index());
}

/// `seen` is in host memory and has a flag for each Motion. Most blocks have nothing to report.
template <class Rule>
__global__ void __launch_bounds__(loop_threads) report_motion(Index count, Rule rule, int* seen) {
  const Motion motion = thread_index() < count ? rule(thread_index()) : Motion::within_skin;
  if (__syncthreads_or(motion != Motion::within_skin) == 0) return;
  const Motion worst = __syncthreads_or(motion == Motion::blown_up) ? Motion::blown_up : Motion::beyond_skin;
  if (threadIdx.x == 0) seen[static_cast<int>(worst)] = 1;
}

/// Each block tries one route on one chunk of the candidates; the chunks of a route are consecutive blocks.
template <class Takes>
struct Selection {
  Range candidates;
  unsigned chunks;
  Takes takes;

  __device__ Index slot() const {
    return candidates.begin + Index{blockIdx.x % chunks} * loop_threads + threadIdx.x;
  }
  __device__ Pick pick() const { return {static_cast<Slot>(slot()), blockIdx.x / chunks}; }
  __device__ bool is_picked() const { return slot() < candidates.end && takes(pick()); }
};

template <class Takes>
__global__ void __launch_bounds__(loop_threads) count_picks(Selection<Takes> selection, Index* counts) {
  const int count = __syncthreads_count(selection.is_picked());
  if (threadIdx.x == 0) counts[blockIdx.x] = count;
}

template <class Takes>
__global__ void __launch_bounds__(loop_threads)
    write_picks(Selection<Takes> selection, const Index* ends, Pick* picks) {
  const Index begin = blockIdx.x == 0 ? 0 : ends[blockIdx.x - 1];
  if (begin == ends[blockIdx.x]) return;
  using Scan = cub::BlockScan<int, loop_threads>;
  __shared__ typename Scan::TempStorage storage;
  const int picked = selection.is_picked() ? 1 : 0;
  int before = 0;
  Scan(storage).ExclusiveSum(picked, before);
  if (picked != 0) picks[begin + before] = selection.pick();
}

struct CountRoute {
  const Index* ends;
  Index chunks;
  Index* counts;

  __device__ void operator()(Index route) const {
    counts[route] = ends[(route + 1) * chunks - 1] - (route == 0 ? 0 : ends[route * chunks - 1]);
  }
};

struct CountKey {
  const std::uint32_t* keys;
  Slot* counts;

  __device__ void operator()(Index i) const { atomicAdd(counts + keys[i], 1); }
};

/// Fills each key's run from its end, in any order, and so turns the ends into starts.
struct JoinRun {
  const std::uint32_t* keys;
  Slot* ends;
  Slot* runs;

  __device__ void operator()(Index i) const { runs[atomicSub(ends + keys[i], 1) - 1] = static_cast<Slot>(i); }
};

/// Each slot counts the smaller ones in its run. A run is one cell, so listing neighbours costs more.
struct OrderRun {
  const std::uint32_t* keys;
  std::uint32_t last_key;
  const Slot* starts;
  const Slot* runs;
  Slot* order;

  __device__ void operator()(Index i) const {
    const Slot slot = runs[i];
    const std::uint32_t key = keys[slot];
    Index place = i;
    if (key != last_key) {
      place = starts[key];
      for (Slot other = starts[key]; other < starts[key + 1]; ++other) place += runs[other] < slot ? 1 : 0;
    }
    order[place] = slot;
  }
};

/// The loops of KernelsOn, with CUDA. Their results do not depend on the order in which threads run.
class GpuLoops {
 public:
  explicit GpuLoops(Device& device)
      : device_(CudaDevice::of(device)),
        motions_seen_(device, 3, MemorySpace::staging),
        chunk_ends_(device),
        runs_(device),
        scratch_(device) {}

  cudaStream_t stream() const { return device_.stream(); }

  template <class Rule>
  void for_each(Index count, const Rule& rule) {
    if (count == 0) return;
    apply_rule<<<blocks_for(count), loop_threads, 0, stream()>>>(count, rule);
    check_launch("apply_rule");
  }

  template <class Rule>
  void move_each(Index count, const Rule& rule) {
    int* seen = motions_seen_.view().address();
    std::fill_n(seen, motions_seen_.size(), 0);
    if (count == 0) return;
    report_motion<<<blocks_for(count), loop_threads, 0, stream()>>>(count, rule, seen);
    check_launch("report_motion");
  }

  Motion take_motion() {
    device_.synchronize();
    for (const Motion motion : {Motion::blown_up, Motion::beyond_skin}) {
      if (motions_seen_.view().address()[static_cast<int>(motion)] != 0) return motion;
    }
    return Motion::within_skin;
  }

  template <class Takes>
  void select(Range candidates, const Takes& takes, GrowingBuffer<Pick>& picks, std::span<Index> counts) {
    const Selection<Takes> selection{candidates, blocks_for(candidates.size()), takes};
    const int blocks = narrow<int>(selection.chunks * std::ssize(counts));
    std::fill(counts.begin(), counts.end(), 0);
    picks.resize(0);
    if (blocks == 0) return;

    Index* ends = chunk_ends_.resize(blocks).address();
    count_picks<<<blocks, loop_threads, 0, stream()>>>(selection, ends);
    check_launch("count_picks");
    sum_up(ends, blocks);
    if (route_counts_.size() < std::ssize(counts))
      route_counts_ = Buffer<Index>(device_, std::ssize(counts), MemorySpace::staging);
    for_each(std::ssize(counts), CountRoute{ends, selection.chunks, route_counts_.view().address()});
    device_.synchronize();
    std::copy_n(route_counts_.view().address(), counts.size(), counts.begin());

    Index total = 0;
    for (const Index count : counts) total += count;
    write_picks<<<blocks, loop_threads, 0, stream()>>>(selection, ends, picks.resize(total).address());
    check_launch("write_picks");
  }

  /// A counting sort: a cell holds about one atom, and a radix sort takes twice the launches.
  void sort(View<const std::uint32_t> keys, View<Slot> order, View<Slot> starts) {
    Slot* runs = runs_.resize(keys.size()).address();
    fill_zero(device_, starts);
    for_each(keys.size(), CountKey{keys.address(), starts.address()});
    sum_up(starts.address(), starts.size());
    for_each(keys.size(), JoinRun{keys.address(), starts.address(), runs});
    for_each(keys.size(), OrderRun{keys.address(), narrow<std::uint32_t>(starts.size() - 1), starts.address(),
                                   runs, order.address()});
  }

 private:
  /// An inclusive scan in place. CUB is called twice: for the size of its scratch memory, and to do the work.
  template <class T>
  void sum_up(T* values, Index count) {
    std::size_t bytes = 0;
    const auto scan = [&](void* scratch) {
      check_cuda(cub::DeviceScan::InclusiveSum(scratch, bytes, values, values, count, stream()), "scanning");
    };
    scan(nullptr);
    scan(scratch_.resize(narrow<Index>(bytes)).address());
  }

  CudaDevice& device_;
  /// Kernels write these two straight to the host's memory, which saves a copy before each wait.
  Buffer<int> motions_seen_;
  Buffer<Index> route_counts_;
  GrowingBuffer<Index> chunk_ends_;
  GrowingBuffer<Slot> runs_;
  GrowingBuffer<std::byte> scratch_;
};

}  // namespace scalelab::lj

#pragma once

#include <cub/block/block_exchange.cuh>
#include <cub/block/block_scan.cuh>

#include "kernels/lj/gpu_launcher.cuh"

namespace scalelab::lj {

inline constexpr int scan_threads = 512;
inline constexpr int scan_items = 8;
/// What a block scans at once.
inline constexpr int scan_tile = scan_threads * scan_items;

/// Each block sums its stretch of the counts, publishes that, collects the sums of the blocks before it, and
/// then scans the stretch. There are no more blocks than threads, so each thread waits for at most one.
template <class T, class Write>
struct ScanStretch {
  static constexpr int threads = scan_threads;
  static constexpr int resident_blocks = 2;
  using BlockScan = cub::BlockScan<T, threads, cub::BLOCK_SCAN_WARP_SCANS>;
  using BlockExchange = cub::BlockExchange<T, threads, scan_items>;

  const T* counts;
  Index size;
  Index stretch;
  Write write;
  /// A block publishes its sum plus one, so that zero means "not yet". The next scan's are cleared meanwhile.
  volatile Index* sums;
  Index* next_sums;

  __device__ T count_at(Index i) const { return i < size ? counts[i] : 0; }

  __device__ static T block_sum(T value, typename BlockScan::TempStorage& storage) {
    T sum = 0;
    BlockScan(storage).ExclusiveSum(value, value, sum);
    __syncthreads();
    return sum;
  }

  __device__ void operator()() const {
    __shared__ typename BlockScan::TempStorage storage;
    const Index begin = blockIdx.x * stretch;
    const Index end = min(begin + stretch, size + 1);
    if (blockIdx.x == 0) next_sums[threadIdx.x] = 0;

    T part = 0;
#pragma unroll scan_items
    for (Index i = begin + threadIdx.x; i < begin + stretch; i += threads) part += count_at(i);
    const T own = block_sum(part, storage);
    if (threadIdx.x == 0) sums[blockIdx.x] = Index{own} + 1;

    Index published = threadIdx.x < blockIdx.x ? 0 : 1;
    while (published == 0) published = sums[threadIdx.x];
    T offset = block_sum(static_cast<T>(published - 1), storage);

    // Neighbouring threads read and write neighbouring counts, but each scans consecutive ones.
    __shared__ typename BlockExchange::TempStorage exchange;
    for (Index tile = begin; tile < end; tile += scan_tile) {
      T items[scan_items];
#pragma unroll
      for (int k = 0; k < scan_items; ++k) items[k] = count_at(tile + k * threads + threadIdx.x);
      T sum = 0;
      BlockExchange(exchange).StripedToBlocked(items, items);
      BlockScan(storage).ExclusiveSum(items, items, sum);
      __syncthreads();
      BlockExchange(exchange).BlockedToStriped(items, items);
      __syncthreads();
#pragma unroll
      for (int k = 0; k < scan_items; ++k) {
        const Index i = tile + k * threads + threadIdx.x;
        if (i < end) write(i, offset + items[k]);
      }
      offset += sum;
    }
  }
};

/// An exclusive scan in one launch, where CUB's takes two.
class GpuScan {
 public:
  explicit GpuScan(GpuLauncher& launcher) : launcher_(launcher), sums_(launcher.device(), 2 * scan_threads) {
    fill_zero(launcher.device(), sums_.view());
  }

  /// Calls write(i, sum of the counts before i) for each i up to and with `size`. It may overwrite count i.
  template <class T, class Write>
  void operator()(const T* counts, Index size, const Write& write) {
    const Index stretch = round_up(ceil_div(size + 1, scan_threads), scan_tile);
    Index* sums = sums_.view().address();
    launcher_.launch(ceil_div(size + 1, stretch) * scan_threads,
                     ScanStretch<T, Write>{counts, size, stretch, write, sums + turn_ * scan_threads,
                                           sums + (1 - turn_) * scan_threads});
    turn_ = 1 - turn_;
  }

 private:
  GpuLauncher& launcher_;
  Buffer<Index> sums_;
  int turn_ = 0;
};

}  // namespace scalelab::lj

#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/block/block_scan.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include "core/growing_buffer.hpp"
#include "kernels/nbody/each_body.cuh"
#include "kernels/nbody_tree/cells.hpp"
#include "kernels/nbody_tree/place.hpp"
#include "kernels/nbody_tree/walk_schedule.cuh"

// A GPU's `Loops`, `Team` and `Lanes`, which tree_kernels.hpp describes.

namespace scalelab::nbody {

namespace cg = cooperative_groups;

/// A lane for each child of a cell.
class TileLanes {
 public:
  static constexpr int count = octants;

  __device__ int index() const { return static_cast<int>(tile_.thread_rank()); }

  /// A butterfly gives every lane the same bits.
  template <class T, class Join>
  __device__ T reduce(T value, Join join) const {
    for (int step = 1; step < count; step *= 2) value = join(value, shuffled(value, step));
    return value;
  }

 private:
  template <class T>
  __device__ T shuffled(T value, int step) const {
    return tile_.shfl_xor(value, step);
  }
  /// A shuffle carries 32 bytes at most.
  template <class Real>
  __device__ Box<Real> shuffled(const Box<Real>& box, int step) const {
    return {shuffled(box.low, step), shuffled(box.high, step)};
  }

  cg::thread_block_tile<count> tile_ = cg::tiled_partition<count>(cg::this_thread_block());
};

/// All threads of a cooperative launch. A barrier among them costs far less than a wait for the host.
class GridTeam {
 public:
  static constexpr int block_threads = 256;
  /// So many blocks are sure to fit a multiprocessor, with registers enough to have many loads in flight.
  static constexpr int resident_blocks = 2;

  /// The largest count that `expand` sums.
  static constexpr Index count_bytes = bytes_of<TreeSize>;

  /// `block_totals` has room for a count from each block.
  __device__ explicit GridTeam(void* block_totals) : block_totals_(block_totals) {}

  template <class Work>
  __device__ void once(Work work) const {
    if (thread() == 0) work();
  }

  template <class Work>
  __device__ void for_each(Index count, Work work) const {
    for (Index k = thread(); k < count; k += threads()) work(k);
    cg::this_grid().sync();
  }

  template <class Work>
  __device__ void share_each(Index count, Work work) const {
    const TileLanes lanes;
    for (Index k = thread() / TileLanes::count; k < count; k += threads() / TileLanes::count) work(k, lanes);
    cg::this_grid().sync();
  }

  template <class Find, class Put>
  __device__ auto expand(Index count, Find find, Put put) const {
    using Count = decltype(find(0).count);
    static_assert(bytes_of<Count> <= count_bytes);
    using Scan = cub::BlockScan<Count, block_threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename Scan::TempStorage scan_memory;
    auto* const block_totals = static_cast<Count*>(block_totals_);
    Count total{};
    for (Index first = 0; first < count; first += threads()) {
      const Index k = first + thread();
      const auto found = k < count ? find(k) : decltype(find(k)){};
      Count before{};
      Count block_total{};
      Scan(scan_memory).ExclusiveScan(found.count, before, Count{}, std::plus<Count>(), block_total);
      if (threadIdx.x == 0) block_totals[blockIdx.x] = block_total;
      cg::this_grid().sync();
      const auto busy_blocks =
          static_cast<unsigned>(ceil_div(std::min(count - first, threads()), block_threads));
      const BlockSums<Count> sums = sum_blocks(block_totals, busy_blocks);
      if (k < count) put(k, found, total + sums.earlier + before);
      total = total + sums.all;
      cg::this_grid().sync();
    }
    return total;
  }

 private:
  template <class Count>
  struct BlockSums {
    Count earlier{};
    Count all{};
  };

  static __device__ Index thread() { return Index{blockIdx.x} * block_threads + threadIdx.x; }
  static __device__ Index threads() { return Index{gridDim.x} * block_threads; }

  template <class Count>
  static __device__ BlockSums<Count> sum_blocks(const Count* block_totals, unsigned blocks) {
    const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    BlockSums<Count> mine;
    for (unsigned block = warp.thread_rank(); block < blocks; block += warp.size()) {
      const Count total = block_totals[block];
      if (block < blockIdx.x) mine.earlier = mine.earlier + total;
      mine.all = mine.all + total;
    }
    return {cg::reduce(warp, mine.earlier, cg::plus<Count>()), cg::reduce(warp, mine.all, cg::plus<Count>())};
  }

  void* block_totals_;
};

template <class Program>
__global__ void __launch_bounds__(GridTeam::block_threads, GridTeam::resident_blocks)
    run_as_team(Program program, void* block_totals) {
  GridTeam team(block_totals);
  program(team);
}

class GpuLoops {
 public:
  using Lanes = TileLanes;

  explicit GpuLoops(Device& device) : device_(CudaDevice::of(device)), scratch_(device) {}

  template <class Work>
  void for_each(Index count, Work work) {
    for_each_body(device_, "a loop of the tree", count, work);
  }

  Index width_beside_walk() const {
    return Index{spared_multiprocessors(device_)} * GridTeam::resident_blocks * GridTeam::block_threads;
  }

  template <class Program>
  void run_team(Index width, Program program) {
    // Every block must be resident, and the fewer there are, the sooner they meet at a barrier.
    const int resident = GridTeam::resident_blocks * device_.properties().multiProcessorCount;
    const auto blocks = std::min<Index>(ceil_div(width, GridTeam::block_threads), resident);
    void* block_totals = scratch_.resize(blocks * GridTeam::count_bytes).address();
    void* arguments[] = {&program, &block_totals};
    check_cuda(cudaLaunchCooperativeKernel(run_as_team<Program>, narrow<int>(blocks), GridTeam::block_threads,
                                           arguments, 0, device_.stream()),
               "starting a pass over the tree's levels");
  }

  template <class BoxOf, class Real>
  void bound(Index count, BoxOf box_of, Box<Real>* all) {
    const auto boxes = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), box_of);
    with_scratch("bounding bodies", [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceReduce::Reduce(scratch, bytes, boxes, all, narrow<int>(count), JoinBoxes{},
                                       Box<Real>{}, device_.stream());
    });
  }

  void sort(View<Place> places, PlaceOrder order) {
    with_scratch("sorting bodies", [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceMergeSort::SortKeys(scratch, bytes, places.address(), narrow<int>(places.size()),
                                            order, device_.stream());
    });
  }

 private:
  /// CUB is called once to ask for its scratch memory, and once to work.
  template <class Call>
  void with_scratch(const char* action, Call call) {
    std::size_t bytes = 0;
    check_cuda(call(nullptr, bytes), action);
    check_cuda(call(scratch_.resize(std::max<Index>(bytes, 1)).address(), bytes), action);
  }

  CudaDevice& device_;
  GrowingBuffer<std::byte> scratch_;
};

}  // namespace scalelab::nbody

#include "backends/cuda/cuda_device.hpp"
#include "core/buffer.hpp"
#include "kernels/keys/buckets.hpp"

// A counting sort in two passes. In both, a block counts a *tile* of queries in shared memory and adds its
// counts to global counters. When those start at the bins' beginnings, that reserves the tile's slots.

namespace scalelab::keys {
namespace {

constexpr int bucket_threads = 256;
constexpr int scan_lanes = 32;
constexpr int thread_queries = 8;
constexpr int tile_queries = bucket_threads * thread_queries;
/// The bins that one block counts. More than these take further rows of blocks.
constexpr int window_bins = 512;

struct BucketPass {
  const Key* splitters;
  int bins;
  const Key* queries;
  Index count;
  Index* counters;
  Key* sorted;
  Index* slots;
};

/// A thread's queries of a tile.
struct CountedQueries {
  std::array<Key, thread_queries> values;
  /// They count from the window's first, and are negative for a query that the block leaves out.
  std::array<int, thread_queries> bins;
  /// A query's number among the tile's in its bin.
  std::array<unsigned, thread_queries> places;
};

__device__ Index own_query(int i) {
  return Index{blockIdx.x} * tile_queries + i * bucket_threads + threadIdx.x;
}
__device__ int first_bin() { return blockIdx.y * window_bins; }
__device__ int bins_in_window(const BucketPass& pass) { return min(window_bins, pass.bins - first_bin()); }

/// The block counts its tile into `counts`.
__device__ CountedQueries count_tile(const BucketPass& pass, unsigned* counts) {
  CountedQueries own;
#pragma unroll
  for (int i = 0; i < thread_queries; ++i)
    own.values[i] = own_query(i) < pass.count ? pass.queries[own_query(i)] : 0;
  for (int bin = threadIdx.x; bin < bins_in_window(pass); bin += bucket_threads) counts[bin] = 0;
  own.bins = bins_of(own.values, pass.splitters, pass.bins - 1);
  __syncthreads();
#pragma unroll
  for (int i = 0; i < thread_queries; ++i) {
    const int bin = own.bins[i] - first_bin();
    own.bins[i] = own_query(i) < pass.count && bin < window_bins ? bin : -1;
    own.places[i] = own.bins[i] >= 0 ? atomicAdd(&counts[bin], 1U) : 0;
  }
  __syncthreads();
  return own;
}

/// Returns the counter as it was.
__device__ Index add_to_counter(const BucketPass& pass, int bin, unsigned count) {
  return static_cast<Index>(
      atomicAdd(reinterpret_cast<unsigned long long*>(pass.counters + first_bin() + bin), count));
}

__global__ void __launch_bounds__(bucket_threads) count_tiles(BucketPass pass) {
  __shared__ unsigned counts[window_bins];
  count_tile(pass, counts);
  for (int bin = threadIdx.x; bin < bins_in_window(pass); bin += bucket_threads) {
    if (counts[bin] > 0) add_to_counter(pass, bin, counts[bin]);
  }
}

/// A tile is grouped by bins in shared memory first, so that a warp writes to neighbouring slots.
__global__ void __launch_bounds__(bucket_threads) scatter_tiles(BucketPass pass) {
  __shared__ unsigned counts[window_bins];
  __shared__ unsigned group_begins[window_bins];
  /// What takes a query's place in `grouped` to its slot.
  __shared__ Index slot_offsets[window_bins];
  __shared__ Key grouped[tile_queries];
  __shared__ short grouped_bins[tile_queries];
  __shared__ unsigned grouped_count;
  if (threadIdx.x == 0) grouped_count = 0;
  const CountedQueries own = count_tile(pass, counts);
  for (int bin = threadIdx.x; bin < bins_in_window(pass); bin += bucket_threads) {
    if (counts[bin] == 0) continue;
    group_begins[bin] = atomicAdd(&grouped_count, counts[bin]);
    slot_offsets[bin] = add_to_counter(pass, bin, counts[bin]) - group_begins[bin];
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < thread_queries; ++i) {
    const int bin = own.bins[i];
    if (bin < 0) continue;
    const unsigned place = group_begins[bin] + own.places[i];
    grouped[place] = own.values[i];
    grouped_bins[place] = static_cast<short>(bin);
    pass.slots[own_query(i)] = slot_offsets[bin] + place;
  }
  __syncthreads();
  for (unsigned place = threadIdx.x; place < grouped_count; place += bucket_threads)
    pass.sorted[slot_offsets[grouped_bins[place]] + place] = grouped[place];
}

/// One warp finds where each bin begins, and clears the counts for the next sort. A lane takes a bucket.
__global__ void begin_bins(Index* counts, int buckets, int bins_in_bucket, double* sizes, Index* next_slots) {
  constexpr unsigned all_scan_lanes = 0xffffffffU;
  Index before = 0;
  for (int first = 0; first < buckets; first += scan_lanes) {
    const int bucket = first + threadIdx.x;
    const int begin_bin = min(bucket, buckets) * bins_in_bucket;
    const int end_bin = min(bucket + 1, buckets) * bins_in_bucket;
    Index size = 0;
    for (int bin = begin_bin; bin < end_bin; ++bin) size += counts[bin];
    Index end = size;
    for (unsigned step = 1; step < scan_lanes; step *= 2) {
      const Index lower = __shfl_up_sync(all_scan_lanes, end, step);
      end += threadIdx.x >= step ? lower : 0;
    }
    if (bucket < buckets) sizes[bucket] = static_cast<double>(size);
    Index slot = before + end - size;
    for (int bin = begin_bin; bin < end_bin; ++bin) {
      next_slots[bin] = slot;
      slot += std::exchange(counts[bin], 0);
    }
    before += __shfl_sync(all_scan_lanes, end, scan_lanes - 1);
  }
}

__global__ void gather_answers(const Index* sorted, const Index* slots, Index count, Index* answers) {
  const Index query = Index{blockIdx.x} * bucket_threads + threadIdx.x;
  if (query < count) answers[query] = sorted[slots[query]];
}

class GpuBuckets final : public Buckets {
 public:
  GpuBuckets(Device& device, const Binning& binning, Index queries)
      : device_(CudaDevice::of(device)),
        buckets_(binning.buckets()),
        bins_in_bucket_(binning.bins_in_bucket),
        splitters_(device, std::ssize(binning.splitters)),
        counts_(device, binning.bins()),
        next_slots_(device, counts_.size()),
        slots_(device, queries) {
    upload(device, splitters_.view(), binning.splitters);
    fill_zero(device, counts_.view());
  }

  void count(View<const Key> queries, View<double> sizes) override {
    require_same_size(slots_.size(), queries.size());
    require_same_size(buckets_, sizes.size());
    run_pass(count_tiles, queries, {0, queries.size()}, counts_.view(), {});
    begin_bins<<<1, scan_lanes, 0, device_.stream()>>>(counts_.view().address(), buckets_, bins_in_bucket_,
                                                       sizes.address(), next_slots_.view().address());
    check_launch("begin_bins");
  }

  void scatter(View<const Key> queries, Half half, View<Key> sorted) override {
    require_same_size(slots_.size(), queries.size());
    require_same_size(slots_.size(), sorted.size());
    const Index middle = queries.size() / tile_queries / 2 * tile_queries;
    // The later queries come first, since counting has left some of them in the cache.
    const Range part = half == Half::first ? Range{middle, queries.size()} : Range{0, middle};
    run_pass(scatter_tiles, queries, part, next_slots_.view(), sorted);
  }

  void unsort(View<const Index> sorted, View<Index> answers) override {
    require_same_size(slots_.size(), sorted.size());
    require_same_size(slots_.size(), answers.size());
    if (answers.empty()) return;
    gather_answers<<<narrow<int>(ceil_div(answers.size(), bucket_threads)), bucket_threads, 0,
                     device_.stream()>>>(sorted.address(), slots_.view().address(), answers.size(),
                                         answers.address());
    check_launch("gather_answers");
  }

 private:
  void run_pass(void (*kernel)(BucketPass), View<const Key> queries, Range part, View<Index> counters,
                View<Key> sorted) {
    if (part.empty()) return;
    const BucketPass pass{.splitters = splitters_.view().address(),
                          .bins = narrow<int>(counters.size()),
                          .queries = queries.slice(part).address(),
                          .count = part.size(),
                          .counters = counters.address(),
                          .sorted = sorted.address(),
                          .slots = slots_.view().slice(part).address()};
    const dim3 grid(narrow<int>(ceil_div(pass.count, tile_queries)),
                    narrow<int>(ceil_div(pass.bins, window_bins)));
    kernel<<<grid, bucket_threads, 0, device_.stream()>>>(pass);
    check_launch("a pass of the sort into buckets");
  }

  CudaDevice& device_;
  int buckets_;
  int bins_in_bucket_;
  Buffer<Key> splitters_;
  /// They are zero between sorts.
  Buffer<Index> counts_;
  Buffer<Index> next_slots_;
  /// Where each query went.
  Buffer<Index> slots_;
};

}  // namespace

std::unique_ptr<Buckets> make_gpu_buckets(Device& device, const Binning& binning, Index queries) {
  return std::make_unique<GpuBuckets>(device, binning, queries);
}

}  // namespace scalelab::keys

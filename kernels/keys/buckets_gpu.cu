#include <numeric>

#include "backends/cuda/cuda_device.hpp"
#include "core/buffer.hpp"
#include "kernels/keys/buckets.hpp"

// A counting sort in two passes. In both, a block counts a *tile* of queries in shared memory and adds its
// counts to global counters. When those start at the buckets' beginnings, that reserves the tile's slots.

namespace scalelab::keys {
namespace {

constexpr int bucket_threads = 256;
constexpr int thread_queries = 8;
constexpr int tile_queries = bucket_threads * thread_queries;
/// The buckets that one block counts. More than these take further rows of blocks.
constexpr int window_buckets = 1024;

struct BucketPass {
  const Key* splitters;
  Index buckets;
  const Key* queries;
  Index count;
  Index* counters;
  Key* sorted;
  Index* slots;
};

template <bool scatters>
__global__ void __launch_bounds__(bucket_threads) bucket_tiles(BucketPass pass) {
  __shared__ unsigned counts[window_buckets];
  __shared__ Index first_slots[window_buckets];
  const Index first_bucket = Index{blockIdx.y} * window_buckets;
  const Range window{first_bucket, std::min(pass.buckets, first_bucket + window_buckets)};
  for (int bucket = threadIdx.x; bucket < window.size(); bucket += bucket_threads) counts[bucket] = 0;
  __syncthreads();

  const Index first = Index{blockIdx.x} * tile_queries + threadIdx.x;
  Key queries[thread_queries];
  int buckets[thread_queries];
  unsigned places[thread_queries];
#pragma unroll
  for (int i = 0; i < thread_queries; ++i) {
    queries[i] = first + i * bucket_threads < pass.count ? pass.queries[first + i * bucket_threads] : 0;
  }
#pragma unroll
  for (int i = 0; i < thread_queries; ++i) {
    const Index bucket = bucket_of(queries[i], pass.splitters, pass.buckets - 1);
    const bool is_counted = first + i * bucket_threads < pass.count && window.contains(bucket);
    buckets[i] = is_counted ? static_cast<int>(bucket - first_bucket) : -1;
    places[i] = is_counted ? atomicAdd(&counts[buckets[i]], 1U) : 0;
  }
  __syncthreads();

  auto* counters = reinterpret_cast<unsigned long long*>(pass.counters + first_bucket);
  for (int bucket = threadIdx.x; bucket < window.size(); bucket += bucket_threads) {
    if (counts[bucket] > 0)
      first_slots[bucket] = static_cast<Index>(atomicAdd(&counters[bucket], counts[bucket]));
  }
  if constexpr (scatters) {
    __syncthreads();
#pragma unroll
    for (int i = 0; i < thread_queries; ++i) {
      if (buckets[i] < 0) continue;
      const Index slot = first_slots[buckets[i]] + places[i];
      pass.sorted[slot] = queries[i];
      pass.slots[first + i * bucket_threads] = slot;
    }
  }
}

__global__ void gather_answers(const Index* sorted, const Index* slots, Index count, Index* answers) {
  const Index query = Index{blockIdx.x} * bucket_threads + threadIdx.x;
  if (query < count) answers[query] = sorted[slots[query]];
}

class GpuBuckets final : public Buckets {
 public:
  GpuBuckets(Device& device, std::span<const Key> splitters, Index queries)
      : device_(CudaDevice::of(device)),
        splitters_(device, std::ssize(splitters)),
        sizes_(splitters.size() + 1),
        counters_(device, std::ssize(sizes_)),
        slots_(device, queries) {
    upload(device, splitters_.view(), splitters);
  }

  std::span<const Index> sort(View<const Key> queries, View<Key> sorted) override {
    require_same_size(slots_.size(), queries.size());
    require_same_size(slots_.size(), sorted.size());
    if (queries.empty()) return sizes_;
    const BucketPass pass{
        splitters_.view().address(), counters_.size(), queries.address(),      queries.size(),
        counters_.view().address(),  sorted.address(), slots_.view().address()};
    const dim3 grid(narrow<int>(ceil_div(pass.count, tile_queries)),
                    narrow<int>(ceil_div(pass.buckets, window_buckets)));
    fill_zero(device_, counters_.view());
    bucket_tiles<false><<<grid, bucket_threads, 0, device_.stream()>>>(pass);
    check_launch("bucket_tiles");

    counters_.download();
    std::ranges::copy(counters_.host(), sizes_.begin());
    std::exclusive_scan(sizes_.begin(), sizes_.end(), counters_.host().begin(), Index{0});
    counters_.upload();
    bucket_tiles<true><<<grid, bucket_threads, 0, device_.stream()>>>(pass);
    check_launch("bucket_tiles");
    return sizes_;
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
  CudaDevice& device_;
  Buffer<Key> splitters_;
  std::vector<Index> sizes_;
  MirroredBuffer<Index> counters_;
  /// Where each query went.
  Buffer<Index> slots_;
};

}  // namespace

std::unique_ptr<Buckets> make_gpu_buckets(Device& device, std::span<const Key> splitters, Index queries) {
  return std::make_unique<GpuBuckets>(device, splitters, queries);
}

}  // namespace scalelab::keys

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "backends/cuda/transfer_stream.hpp"
#include "kernels/stand_in/lane.hpp"

namespace scalelab {
namespace {

// NCCL runs a block for each *channel*. Its 640 threads take nearly all of a multiprocessor's registers, and
// between H100s it moves about 20 GB/s.
constexpr int channel_threads = 640;
constexpr int most_channels = 32;
constexpr double channel_bytes_per_second = 20e9;

constexpr int warp_threads = 32;
constexpr int loads_in_flight = 8;
/// A warp's share of the bytes is a multiple of this, and each delivery begins at one.
constexpr Index slice_bytes = 2048;

/// As many deliveries as a kernel's arguments hold, laid end to end.
struct Batch {
  static constexpr int capacity = 64;

  Delivery deliveries[capacity];
  int count = 0;
  Index slices = 0;
  unsigned long long nanoseconds = 0;
};

__device__ unsigned long long nanoseconds_now() {
  unsigned long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

template <class Word>
__device__ void copy_as(std::byte* to, const std::byte* from, Index bytes) {
  const int lane = threadIdx.x % warp_threads;
  const Index words = bytes / bytes_of<Word>;
  for (Index first = lane; first < words; first += loads_in_flight * warp_threads) {
    Word held[loads_in_flight];
#pragma unroll
    for (int i = 0; i < loads_in_flight; ++i) {
      if (const Index at = first + i * warp_threads; at < words)
        held[i] = reinterpret_cast<const Word*>(from)[at];
    }
#pragma unroll
    for (int i = 0; i < loads_in_flight; ++i) {
      if (const Index at = first + i * warp_threads; at < words) reinterpret_cast<Word*>(to)[at] = held[i];
    }
  }
  if (const Index at = words * bytes_of<Word> + lane; at < bytes) to[at] = from[at];
}

__device__ void copy_by_warp(std::byte* to, const std::byte* from, Index bytes) {
  const auto addresses = reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from);
  if (addresses % 16 == 0) return copy_as<uint4>(to, from, bytes);
  if (addresses % 8 == 0) return copy_as<uint2>(to, from, bytes);
  if (addresses % 4 == 0) return copy_as<unsigned>(to, from, bytes);
  copy_as<unsigned char>(to, from, bytes);
}

__global__ void __launch_bounds__(channel_threads) deliver_and_linger(const __grid_constant__ Batch batch) {
  const unsigned long long began = nanoseconds_now();
  const Index share = ceil_div(batch.slices, gridDim.x * (channel_threads / warp_threads)) * slice_bytes;
  const Index warp = threadIdx.x / warp_threads * gridDim.x + blockIdx.x;
  Index begin = warp * share;
  for (int i = 0; i < batch.count && begin + share > 0; ++i) {
    const Delivery& delivery = batch.deliveries[i];
    const Range part = intersect({begin, begin + share}, {0, delivery.bytes});
    if (!part.empty()) copy_by_warp(delivery.to + part.begin, delivery.from + part.begin, part.size());
    begin -= round_up(delivery.bytes, slice_bytes);
  }
  while (threadIdx.x == 0 && nanoseconds_now() - began < batch.nanoseconds) {
  }
}

class GpuLane final : public StandInLane {
 public:
  explicit GpuLane(CudaDevice& device)
      : device_(device), shared_bytes_(device.properties().sharedMemPerBlockOptin) {
    // A block that takes all the shared memory has its multiprocessor to itself.
    check_cuda(cudaFuncSetAttribute(deliver_and_linger, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    narrow<int>(shared_bytes_)),
               "preparing the stand-in for NCCL");
    // Beside NCCL, the host waits for the GPU by polling.
    device_.set_watchdog([] {});
  }
  ~GpuLane() override { device_.set_watchdog({}); }
  GpuLane(const GpuLane&) = delete;
  GpuLane& operator=(const GpuLane&) = delete;

  void start_clock() override {
    stream_.clear();
    wire_seconds_.clear();
    device_.record(zero_.get());
  }

  void start(const StandInTransfer& transfer) override {
    stream_.start([&](cudaStream_t stream) { launch(transfer, stream); });
    wire_seconds_.push_back(transfer.wire_seconds);
  }

  void finish(Index transfer) override { stream_.finish(transfer); }

  void note_host_call() override {
    stream_.note_moment();
    wire_seconds_.push_back(0);
  }

  std::vector<TransferMoments> moments() override {
    device_.synchronize();
    std::vector<TransferMoments> all;
    double lane_free = 0;
    for (const TransferStream::Marks& marks : stream_.marks()) {
      const double ready = seconds_between(zero_.get(), marks.ready);
      const double done = seconds_between(zero_.get(), marks.done);
      const double needed = seconds_between(zero_.get(), marks.needed);
      const double on_wire = done - wire_seconds_[all.size()];
      all.push_back(
          {ready, std::max(0.0, on_wire - std::max(ready, lane_free)), needed, std::max(needed, done)});
      lane_free = done;
    }
    return all;
  }

 private:
  void launch(const StandInTransfer& transfer, cudaStream_t stream) const {
    const double rate = transfer.wire_seconds > 0
                            ? static_cast<double>(transfer.port_bytes) / transfer.wire_seconds
                            : HUGE_VAL;
    const auto channels = static_cast<unsigned>(std::min<double>(
        most_channels,
        std::max<double>({1, 1.0 * transfer.peers, std::ceil(rate / channel_bytes_per_second)})));
    const Index count = std::ssize(transfer.deliveries);
    const Index batches = std::max<Index>(1, ceil_div(count, Batch::capacity));
    for (Index first = 0; first < batches * Batch::capacity; first += Batch::capacity) {
      Batch batch;
      batch.nanoseconds = std::llround(1e9 * transfer.wire_seconds / static_cast<double>(batches));
      for (Index i = first; i < std::min(count, first + Batch::capacity); ++i) {
        batch.deliveries[batch.count++] = transfer.deliveries[i];
        batch.slices += ceil_div(transfer.deliveries[i].bytes, slice_bytes);
      }
      deliver_and_linger<<<channels, channel_threads, shared_bytes_, stream>>>(batch);
      check_launch("the stand-in for NCCL");
    }
  }

  CudaDevice& device_;
  std::size_t shared_bytes_;
  TransferStream stream_{device_};
  CudaEvent zero_ = make_timing_event();
  std::vector<double> wire_seconds_;
};

}  // namespace

std::unique_ptr<StandInLane> make_gpu_stand_in_lane(Device& device) {
  return std::make_unique<GpuLane>(CudaDevice::of(device));
}

}  // namespace scalelab

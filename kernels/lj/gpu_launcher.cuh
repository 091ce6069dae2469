#pragma once

#include "backends/cuda/cuda_device.hpp"
#include "core/buffer.hpp"
#include "kernels/lj/gpu_warp.cuh"

// A small step is a few kernels of a few microseconds, and a timing event or a copy to the host costs about
// as much as one of them. So such *errands* are run by the first thread of the next kernel.

namespace scalelab::lj {

template <class T>
inline constexpr T unwritten = -1;

using Nanoseconds = unsigned long long;

struct Errands {
  /// A stopwatch's total gains the time at which it stops, and loses the time at which it starts.
  Nanoseconds* stopped = nullptr;
  Nanoseconds* started = nullptr;
  /// This value is copied to `mailbox`, in the host's memory.
  const float* posted = nullptr;
  volatile float* mailbox = nullptr;

  bool any() const { return stopped != nullptr || started != nullptr || posted != nullptr; }

  __device__ void run() const {
    Nanoseconds now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    if (stopped != nullptr) atomicAdd(stopped, now);
    if (started != nullptr) atomicAdd(started, 0 - now);
    if (posted != nullptr) *mailbox = *posted;
  }
};

/// The compiler refuses bounds beyond what a multiprocessor holds.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
inline constexpr int most_resident_threads = 1024;
#else
inline constexpr int most_resident_threads = 1536;
#endif

/// A `Kernel` is a function object that gives the `threads` of its blocks, and the `resident_blocks` that a
/// multiprocessor should have registers for.
template <class Kernel>
__global__ void __launch_bounds__(Kernel::threads,
                                  std::min(Kernel::resident_blocks, most_resident_threads / Kernel::threads))
    run_kernel(Errands errands, Kernel kernel) {
  if (blockIdx.x == 0 && threadIdx.x == 0) errands.run();
  kernel();
}

struct OnlyErrands {
  static constexpr int threads = 1;
  static constexpr int resident_blocks = 1;
  __device__ void operator()() const {}
};

/// Launches kernels, with the errands that are waiting. If anything else uses the stream first, they get a
/// kernel of their own.
class GpuLauncher {
 public:
  explicit GpuLauncher(Device& device)
      : device_(CudaDevice::of(device)), mailbox_(device, 1, MemorySpace::staging) {}
  ~GpuLauncher() { take_errands(); }
  GpuLauncher(const GpuLauncher&) = delete;
  GpuLauncher& operator=(const GpuLauncher&) = delete;

  CudaDevice& device() const { return device_; }

  /// Starts enough whole blocks for this many threads.
  template <class Kernel>
  void launch(Index threads, const Kernel& kernel) {
    if (threads == 0) return;
    const Errands errands = take_errands();
    const auto blocks = narrow<unsigned>(ceil_div(threads, Kernel::threads));
    run_kernel<<<blocks, Kernel::threads, 0, device_.stream()>>>(errands, kernel);
    check_launch("a kernel of nbody-lj");
  }

  void start_stopwatch(Nanoseconds* total) {
    if (errands_.started != nullptr) flush();
    add_errand().started = total;
  }
  void stop_stopwatch(Nanoseconds* total) {
    if (errands_.started == total) {  // The GPU has been given nothing in between.
      errands_.started = nullptr;
      if (!errands_.any()) device_.withdraw_deferred();
      return;
    }
    if (errands_.started != nullptr || errands_.stopped != nullptr) flush();
    add_errand().stopped = total;
  }

  /// Sends a value that is not negative to the host, one at a time.
  void post(const float* value) {
    *mailbox() = unwritten<float>;
    add_errand().posted = value;
    errands_.mailbox = mailbox();
  }
  /// Waits for the posted value alone: the kernel that carries it may still be running.
  float collect() {
    if (errands_.posted != nullptr) flush();
    return await(mailbox());
  }

  /// Waits until a kernel has replaced `unwritten` in the host's memory. That shows microseconds sooner than
  /// the end of the kernel does.
  template <class T>
  T await(const volatile T* value) {
    // Asking the driver for errors takes as long as a thousand looks.
    constexpr Index looks_between_queries = 1 << 16;
    for (Index look = 1; *value == unwritten<T>; ++look) {
      if (look % looks_between_queries == 0 && !device_.is_busy() && *value == unwritten<T>)
        throw std::logic_error("the GPU is idle, and has not written what the host waits for");
    }
    return *value;
  }

 private:
  volatile float* mailbox() { return mailbox_.view().address(); }
  void flush() { launch(1, OnlyErrands{}); }

  Errands& add_errand() {
    if (!errands_.any()) device_.defer([this] { flush(); });
    return errands_;
  }
  Errands take_errands() {
    if (errands_.any()) device_.withdraw_deferred();
    return std::exchange(errands_, {});
  }

  CudaDevice& device_;
  Buffer<float> mailbox_;
  Errands errands_;
};

/// Reads the GPU's clock as the next kernel begins. Time in which the GPU idles counts towards what it did
/// last.
class ErrandStopwatch final : public Stopwatch {
 public:
  explicit ErrandStopwatch(GpuLauncher& launcher) : launcher_(launcher), total_(launcher.device(), 1) {
    fill_zero(launcher.device(), total_.view());
  }

  void start() override { launcher_.start_stopwatch(total_.view().address()); }
  void stop() override { launcher_.stop_stopwatch(total_.view().address()); }

  double take_seconds() override {
    const Nanoseconds total = download(launcher_.device(), total_.view()).front();
    return static_cast<double>(total - std::exchange(taken_, total)) * 1e-9;
  }

 private:
  GpuLauncher& launcher_;
  Buffer<Nanoseconds> total_;
  Nanoseconds taken_ = 0;
};

template <class Rule>
struct ForEach {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 4;
  Index count;
  Rule rule;

  __device__ void operator()() const {
    if (thread_index() < count) rule(thread_index());
  }
};

template <class Rule>
void launch_for_each(GpuLauncher& launcher, Index count, const Rule& rule) {
  launcher.launch(count, ForEach<Rule>{count, rule});
}

}  // namespace scalelab::lj

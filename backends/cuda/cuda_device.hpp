#pragma once

#include <functional>
#include <unordered_map>
#include <utility>

#include "backends/cuda/cuda_support.hpp"
#include "backends/gpu.hpp"

namespace scalelab {

/// One GPU, with one stream on which all of the rank's kernels and copies run.
class CudaDevice final : public GpuDevice {
 public:
  explicit CudaDevice(int index);

  /// The CUDA side of a Device of kind gpu, for the kernels that are handed one.
  static CudaDevice& of(Device& device) { return dynamic_cast<CudaDevice&>(device); }

  /// Ask for it anew for each piece of work, so that what was deferred comes first.
  cudaStream_t stream() const {
    if (deferred_) std::exchange(deferred_, {})();
    return stream_.get();
  }
  /// `enqueue` is called before the stream is next used, unless it is withdrawn first. That gives its owner
  /// the chance to have a kernel of its own do the work, and save a launch.
  void defer(std::function<void()> enqueue);
  void withdraw_deferred() { deferred_ = {}; }
  /// Records the event after the work given so far. What is deferred stays so.
  void record(cudaEvent_t event) const;
  /// Does not wait. Throws if the stream has failed, or if the watchdog gives up.
  bool is_busy();

  const cudaDeviceProp& properties() const { return properties_; }

  /// While set, `synchronize` polls and keeps calling `watchdog`, which throws if waiting is hopeless:
  /// a stream behind a failed NCCL operation never finishes.
  void set_watchdog(std::function<void()> watchdog) { watchdog_ = std::move(watchdog); }
  void note_version(const std::string& library, const std::string& version) { versions_[library] = version; }

  DeviceKind kind() const override { return DeviceKind::gpu; }
  bool shares_host_memory() const override { return false; }
  void* allocate(MemorySpace space, Index bytes) override;
  void release(MemorySpace space, void* memory) noexcept override;
  void upload(void* to, const void* from, Index bytes) override;
  void download(void* to, const void* from, Index bytes) override;
  void copy(const StridedCopy& copy) override;
  void fill(void* to, std::byte value, Index bytes) override;
  void synchronize() override;
  Fence fence() override;
  std::unique_ptr<Stopwatch> make_stopwatch() override;

  Index free_bytes() const override;
  Index peak_bytes() const override { return peak_bytes_; }
  std::map<std::string, std::string> versions() const override { return versions_; }

 private:
  void transfer(void* to, const void* from, Index bytes, cudaMemcpyKind direction);

  cudaDeviceProp properties_{};
  CudaStream stream_;
  mutable std::function<void()> deferred_;
  std::function<void()> watchdog_;
  std::map<std::string, std::string> versions_;
  std::unordered_map<void*, Index> allocations_;
  Index held_bytes_ = 0;
  Index peak_bytes_ = 0;
};

}  // namespace scalelab

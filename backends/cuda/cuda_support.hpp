#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace scalelab {

/// Throws unless `status` is success. `action` completes "CUDA failed while ...".
void check_cuda(cudaError_t status, const char* action);
/// Call after launching the kernel of this name.
void check_launch(const char* kernel);

struct DestroyCudaHandle {
  void operator()(cudaStream_t stream) const noexcept { cudaStreamDestroy(stream); }
  void operator()(cudaEvent_t event) const noexcept { cudaEventDestroy(event); }
};
using CudaStream = std::unique_ptr<std::remove_pointer_t<cudaStream_t>, DestroyCudaHandle>;
using CudaEvent = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, DestroyCudaHandle>;

/// The blocks of an urgent stream's kernels start ahead of those that other kernels still have waiting.
enum class StreamPriority { normal, urgent };
CudaStream make_stream(StreamPriority priority);

/// A new event, recorded at the present end of `stream`. It cannot tell the time.
CudaEvent mark_stream(cudaStream_t stream);

CudaEvent make_timing_event();

/// Hands out timing events, and takes them all back at once. So only a run's warm-up creates any.
class EventPool {
 public:
  cudaEvent_t take();
  /// In the order in which they were taken.
  std::span<const CudaEvent> taken() const { return std::span(events_).first(taken_); }
  void take_back() { taken_ = 0; }

 private:
  std::vector<CudaEvent> events_;
  std::size_t taken_ = 0;
};

/// The GPU must have reached both. It is negative if `to` came first.
double seconds_between(cudaEvent_t from, cudaEvent_t to);

}  // namespace scalelab

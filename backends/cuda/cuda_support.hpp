#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <type_traits>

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
/// The GPU must have reached both. It is negative if `to` came first.
double seconds_between(cudaEvent_t from, cudaEvent_t to);

}  // namespace scalelab

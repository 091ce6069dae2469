#include "backends/cuda/cuda_support.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace scalelab {

void check_cuda(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  const char* advice = status == cudaErrorNoKernelImageForDevice
                           ? "; build again with this GPU in CMAKE_CUDA_ARCHITECTURES"
                           : "";
  throw std::runtime_error(
      fmt::format("CUDA failed while {}: {}{}", action, cudaGetErrorString(status), advice));
}

void check_launch(const char* kernel) {
  const cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess) check_cuda(status, fmt::format("launching {}", kernel).c_str());
}

CudaStream make_stream(StreamPriority priority) {
  int lowest = 0;
  int highest = 0;
  check_cuda(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "asking for stream priorities");
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking,
                                          priority == StreamPriority::urgent ? highest : lowest),
             "creating a stream");
  return CudaStream(stream);
}

CudaEvent mark_stream(cudaStream_t stream) {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  CudaEvent owned(event);
  check_cuda(cudaEventRecord(event, stream), "recording an event");
  return owned;
}

CudaEvent make_timing_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreate(&event), "creating an event");
  return CudaEvent(event);
}

cudaEvent_t EventPool::take() {
  if (taken_ == events_.size()) events_.push_back(make_timing_event());
  return events_[taken_++].get();
}

double seconds_between(cudaEvent_t from, cudaEvent_t to) {
  float milliseconds = 0;
  check_cuda(cudaEventElapsedTime(&milliseconds, from, to), "reading events");
  return milliseconds / 1e3;
}

}  // namespace scalelab

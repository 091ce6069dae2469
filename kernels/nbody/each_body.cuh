#pragma once

#include "backends/cuda/cuda_device.hpp"

namespace scalelab::nbody {

template <class Work>
__global__ void each_body(Index count, Work work) {
  const Index body = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (body < count) work(body);
}

/// Queues `work(body)` for each of `count` bodies.
template <class Work>
void for_each_body(CudaDevice& device, const char* name, Index count, Work work) {
  constexpr int threads = 256;
  if (count == 0) return;
  each_body<<<narrow<int>(ceil_div(count, threads)), threads, 0, device.stream()>>>(count, work);
  check_launch(name);
}

}  // namespace scalelab::nbody

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

#include "backends/cuda/cuda_device.hpp"
#include "benchmarks/baselines/thrust_lower_bound.hpp"

namespace scalelab::benchmark {

void thrust_lower_bound(Device& device, View<const std::uint64_t> keys, View<const std::uint64_t> queries,
                        View<Index> positions) {
  thrust::lower_bound(thrust::cuda::par_nosync.on(CudaDevice::of(device).stream()), keys.address(),
                      keys.address() + keys.size(), queries.address(), queries.address() + queries.size(),
                      positions.address());
}

}  // namespace scalelab::benchmark

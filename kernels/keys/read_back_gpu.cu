#include "backends/cuda/cuda_device.hpp"
#include "core/buffer.hpp"
#include "kernels/keys/read_back.hpp"

namespace scalelab::keys {
namespace {

constexpr int read_back_threads = 256;

/// A kernel, since the stream would stand still while it changed to the copy engine and back.
__global__ void write_to_host(const double* values, Index count, double* on_host) {
  for (Index i = threadIdx.x; i < count; i += read_back_threads) on_host[i] = values[i];
}

class GpuReadBack final : public ReadBack {
 public:
  GpuReadBack(Device& device, View<const double> values)
      : device_(CudaDevice::of(device)),
        values_(values),
        on_host_(device, values.size(), MemorySpace::staging) {}

  void start() override {
    write_to_host<<<1, read_back_threads, 0, device_.stream()>>>(values_.address(), values_.size(),
                                                                 on_host_.view().address());
    check_launch("write_to_host");
    written_ = device_.fence();
  }

  std::span<const double> await() override {
    written_();
    return {on_host_.view().address(), static_cast<std::size_t>(on_host_.size())};
  }

 private:
  CudaDevice& device_;
  View<const double> values_;
  Buffer<double> on_host_;
  Fence written_;
};

}  // namespace

std::unique_ptr<ReadBack> make_gpu_read_back(Device& device, View<const double> values) {
  return std::make_unique<GpuReadBack>(device, values);
}

}  // namespace scalelab::keys

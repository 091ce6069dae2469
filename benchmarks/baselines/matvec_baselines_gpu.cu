#include <cublas_v2.h>

#include <cub/device/device_reduce.cuh>

#include "backends/cuda/cuda_device.hpp"
#include "benchmarks/baselines/matvec_baselines.hpp"
#include "kernels/ceilings/gpu_loops.hpp"

namespace scalelab::benchmark {
namespace {

template <class Real>
Baseline gpu_read(Device& device, const std::shared_ptr<GemvOperands<Real>>& operands) {
  const auto found = std::make_shared<Buffer<std::uint32_t>>(device, 1);
  return {"plain read", [=, &device] {
            const View<const Real> a = operands->a.view();
            ceilings::read_on_gpu(device,
                                  {reinterpret_cast<const std::byte*>(a.address()), a.bytes() / 16 * 16}, 1,
                                  found->view());
          }};
}

template <class Real>
Baseline cub_sum(CudaDevice& device, const std::shared_ptr<GemvOperands<Real>>& operands) {
  const auto sum = [operands, stream = device.stream()](void* scratch, std::size_t bytes) {
    check_cuda(cub::DeviceReduce::Sum(scratch, bytes, operands->a.view().address(),
                                      operands->y.view().address(), operands->a.size(), stream),
               "adding up");
    return static_cast<Index>(bytes);
  };
  const auto scratch = std::make_shared<Buffer<std::byte>>(device, sum(nullptr, 0));
  return {"read by cub::DeviceReduce", [=] { sum(scratch->view().address(), scratch->size()); }};
}

void require_cublas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

template <class Real>
Baseline cublas_gemv(cudaStream_t stream, const std::shared_ptr<GemvOperands<Real>>& operands) {
  cublasHandle_t created = nullptr;
  require_cublas(cublasCreate(&created));
  const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  require_cublas(cublasSetStream(created, stream));
  const auto gemv = std::get < std::is_same_v<Real, double> ? 0 : 1 > (std::pair(&cublasDgemv, &cublasSgemv));
  return {"cuBLAS gemv", [=] {
            const Real one = 1;
            const Real zero = 0;
            const int n = narrow<int>(operands->x.size());
            // cuBLAS is column-major, and so sees the transpose.
            require_cublas(gemv(handle.get(), CUBLAS_OP_T, n, n, &one, operands->a.view().address(), n,
                                operands->x.view().address(), 1, &zero, operands->y.view().address(), 1));
          }};
}

}  // namespace

template <class Real>
std::vector<Baseline> gpu_matvec_baselines(Device& device,
                                           const std::shared_ptr<GemvOperands<Real>>& operands) {
  CudaDevice& gpu = CudaDevice::of(device);
  return {gpu_read(gpu, operands), cub_sum(gpu, operands), cublas_gemv(gpu.stream(), operands)};
}

template std::vector<Baseline> gpu_matvec_baselines(Device&, const std::shared_ptr<GemvOperands<double>>&);
template std::vector<Baseline> gpu_matvec_baselines(Device&, const std::shared_ptr<GemvOperands<float>>&);

}  // namespace scalelab::benchmark

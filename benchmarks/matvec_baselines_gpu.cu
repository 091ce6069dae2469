#include <cublas_v2.h>

#include <cub/device/device_reduce.cuh>

#include "backends/cuda/cuda_device.hpp"
#include "benchmarks/matvec_baselines.hpp"

namespace scalelab::benchmark {
namespace {

constexpr int read_threads = 256;
constexpr int loads_per_thread = 8;

/// The store, which hardly ever happens, keeps the loads from being left out.
__global__ void read_packs(const uint4* packs, Index count, unsigned* sink) {
  const Index first = Index{blockIdx.x} * read_threads * loads_per_thread + threadIdx.x;
  unsigned parity = 0;
#pragma unroll
  for (int i = 0; i < loads_per_thread; ++i) {
    const uint4 pack = __ldg(packs + std::min(first + i * read_threads, count - 1));
    parity ^= pack.x ^ pack.y ^ pack.z ^ pack.w;
  }
  if (parity == 0x9e3779b9U) *sink = parity;
}

template <class Real>
Baseline gpu_read(cudaStream_t stream, const std::shared_ptr<GemvOperands<Real>>& operands) {
  return {"plain read", [=] {
            const Index packs = operands->a.view().bytes() / bytes_of<uint4>;
            if (packs == 0) return;
            read_packs<<<narrow<int>(ceil_div(packs, read_threads * loads_per_thread)), read_threads, 0,
                         stream>>>(reinterpret_cast<const uint4*>(operands->a.view().address()), packs,
                                   reinterpret_cast<unsigned*>(operands->y.view().address()));
            check_launch("read_packs");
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
  return {gpu_read(gpu.stream(), operands), cub_sum(gpu, operands), cublas_gemv(gpu.stream(), operands)};
}

template std::vector<Baseline> gpu_matvec_baselines(Device&, const std::shared_ptr<GemvOperands<double>>&);
template std::vector<Baseline> gpu_matvec_baselines(Device&, const std::shared_ptr<GemvOperands<float>>&);

}  // namespace scalelab::benchmark

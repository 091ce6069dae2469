#include "benchmarks/baselines/bare_cublas.hpp"

#include <cublas_v2.h>

#include "backends/cuda/cuda_device.hpp"

namespace scalelab::benchmark {
namespace {

void require_success(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

template <class Real>
void call_gemm(auto gemm, cublasHandle_t handle, int n, const void* a, const void* b, void* c) {
  const Real one = 1;
  const Real zero = 0;
  require_success(gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, static_cast<const Real*>(a), n,
                       static_cast<const Real*>(b), n, &zero, static_cast<Real*>(c), n));
}

}  // namespace

std::function<void()> bare_cublas(Device& device, Precision precision, int n, const void* a, const void* b,
                                  void* c) {
  cublasHandle_t created = nullptr;
  require_success(cublasCreate(&created));
  const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  require_success(cublasSetStream(created, CudaDevice::of(device).stream()));
  if (precision == Precision::tf32) require_success(cublasSetMathMode(created, CUBLAS_TF32_TENSOR_OP_MATH));
  return [=] {
    if (precision == Precision::f64) return call_gemm<double>(cublasDgemm, handle.get(), n, a, b, c);
    call_gemm<float>(cublasSgemm, handle.get(), n, a, b, c);
  };
}

}  // namespace scalelab::benchmark

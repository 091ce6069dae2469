// matmul beside one bare call of the BLAS.

#include <cblas.h>

#include "benchmarks/bare_cublas.hpp"
#include "benchmarks/side_by_side.hpp"
#include "core/buffer.hpp"
#include "core/error.hpp"
#include "core/random.hpp"
#include "core/run_options.hpp"

namespace scalelab::benchmark {
namespace {

template <class Real>
Baseline bare_product(const Problem& problem, Device& device, auto cblas_gemm) {
  const int n = narrow<int>(problem.size);
  const Index elements = problem.size * problem.size;
  const auto matrices = std::make_shared<MirroredBuffer<Real>>(device, 3 * elements);
  const RandomStream random(1, 0);
  for (Index i = 0; i < matrices->size(); ++i) matrices->host()[i] = static_cast<Real>(random.centred(i));
  matrices->upload();
  Real* a = matrices->view().address();
  Real* b = a + elements;
  Real* c = b + elements;
  if (device.kind() == DeviceKind::gpu) {
    return {"bare cuBLAS",
            [matrices, call = bare_cublas(device, precision_of(problem.options), n, a, b, c)] { call(); }};
  }
  return {"bare CBLAS", [=, keep = matrices] {
            cblas_gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
          }};
}

Baseline bare_blas(const Problem& problem, Device& device) {
  if (problem.parameters.has("shape")) throw InputError("this benchmark takes square matrices");
  return precision_of(problem.options) == Precision::f64 ? bare_product<double>(problem, device, cblas_dgemm)
                                                         : bare_product<float>(problem, device, cblas_sgemm);
}

}  // namespace
}  // namespace scalelab::benchmark

int main(int argc, char** argv) {
  return scalelab::benchmark::run_side_by_side("matmul", scalelab::benchmark::bare_blas, argc, argv);
}

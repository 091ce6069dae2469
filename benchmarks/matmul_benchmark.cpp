// matmul beside one bare call of the BLAS, on the same matrices. All entries of the products are compared.

#include <cblas.h>

#include "benchmarks/baselines/bare_cublas.hpp"
#include "benchmarks/same_product.hpp"
#include "benchmarks/side_by_side.hpp"
#include "core/buffer.hpp"
#include "core/run_options.hpp"
#include "workloads/generated_block.hpp"

namespace scalelab::benchmark {
namespace {

template <class Real>
void require_same_product(const Path& answer, MirroredBuffer<Real>& c, Index n, Precision precision) {
  c.download();
  const auto ours = open_array(answer);
  std::vector<Real> row(n);
  for (Index i = 0; i < n; ++i) {
    ours->read({{i, i + 1}, {0, n}}, std::span(row));
    for (Index j = 0; j < n; ++j) require_same_entry(row[j], c.host()[i * n + j], n, precision);
  }
}

template <class Real>
Baseline bare_product(const Problem& problem, Device& device, auto cblas_gemm) {
  const int n = narrow<int>(problem.size);
  const Precision precision = precision_of(problem.options);
  const auto matrices = std::make_shared<std::array<MirroredBuffer<Real>, 3>>();
  for (auto& matrix : *matrices) matrix = {device, problem.size * problem.size};
  for (const std::size_t factor : {0, 1}) {
    generate_block(RandomStream(problem.options.integer("seed"), factor), n, {{0, n}, {0, n}}, n,
                   (*matrices)[factor].host());
    (*matrices)[factor].upload();
  }
  Real* a = (*matrices)[0].view().address();
  Real* b = (*matrices)[1].view().address();
  Real* c = (*matrices)[2].view().address();
  Baseline baseline{
      .name = "bare CBLAS",
      .step = [=] { cblas_gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n); },
      .compare_answers =
          [=](const Path& answer) { require_same_product(answer, (*matrices)[2], n, precision); },
      .reset = [matrices, &device] { poison(device, (*matrices)[2].view()); }};
  if (device.kind() == DeviceKind::gpu) {
    baseline.name = "bare cuBLAS";
    baseline.step = bare_cublas(device, precision, n, b, a, c);  // It sees the transposes.
  }
  return baseline;
}

Baseline bare_blas(const Problem& problem, Device& device) {
  require_generated_square(problem);
  return precision_of(problem.options) == Precision::f64 ? bare_product<double>(problem, device, cblas_dgemm)
                                                         : bare_product<float>(problem, device, cblas_sgemm);
}

}  // namespace
}  // namespace scalelab::benchmark

int main(int argc, char** argv) {
  return scalelab::benchmark::run_side_by_side("matmul", scalelab::benchmark::bare_blas, argc, argv);
}

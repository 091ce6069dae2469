// matvec beside the BLAS's gemv, and beside several ways of only reading a matrix of the same size. The
// fastest of those is the device's read bandwidth; which one that is differs between machines.

#include <cblas.h>
#include <fmt/format.h>

#include "benchmarks/matvec_baselines.hpp"
#include "core/error.hpp"
#include "core/run_options.hpp"
#include "core/text.hpp"
#include "kernels/gemm/gemm.hpp"
#include "workloads/generated_block.hpp"

namespace scalelab::benchmark {
namespace {

template <class Real>
std::vector<Baseline> reads_and_gemv(Index n, Device& device, auto cblas_gemv) {
  const auto operands =
      std::make_shared<GemvOperands<Real>>(GemvOperands<Real>{{device, n * n}, {device, n}, {device, n}});
  generate_block(RandomStream(1, 0), n, {{0, n}, {0, n}}, n, operands->a.host());
  generate_block(RandomStream(1, 1), n, {{0, 1}, {0, n}}, n, operands->x.host());
  operands->a.upload();
  operands->x.upload();
  if (device.kind() == DeviceKind::gpu) return gpu_matvec_baselines(device, operands);

  std::vector<Baseline> baselines;
  for (const int streams : {1, 4, 8}) {
    for (const bool prefetches : {false, true}) {
      baselines.push_back(
          {fmt::format("read in {}{}", counted(streams, "stream"), prefetches ? ", prefetched" : ""),
           [=] { plain_read(std::as_bytes(operands->a.host()), streams, prefetches); }});
    }
  }
  make_cpu_gemm<Real>();  // It gives the BLAS the rank's number of threads.
  baselines.push_back({"CBLAS gemv", [=, order = narrow<int>(n)] {
                         cblas_gemv(CblasRowMajor, CblasNoTrans, order, order, 1, operands->a.host().data(),
                                    order, operands->x.host().data(), 1, 0, operands->y.view().address(), 1);
                       }});
  return baselines;
}

std::vector<Baseline> matvec_baselines(const Problem& problem, Device& device) {
  if (problem.parameters.has("rows")) throw InputError("this benchmark takes square matrices");
  return precision_of(problem.options) == Precision::f64
             ? reads_and_gemv<double>(problem.size, device, cblas_dgemv)
             : reads_and_gemv<float>(problem.size, device, cblas_sgemv);
}

}  // namespace
}  // namespace scalelab::benchmark

int main(int argc, char** argv) {
  return scalelab::benchmark::run_side_by_side("matvec", scalelab::benchmark::matvec_baselines, argc, argv);
}

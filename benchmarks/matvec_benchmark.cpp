// matvec beside the BLAS's gemv, and beside several ways of only reading a matrix of the same size. The
// fastest of those is the device's read bandwidth; which one that is differs between machines. gemv's
// answer is compared with matvec's.

#include <cblas.h>
#include <fmt/format.h>

#include <cmath>

#include "benchmarks/baselines/matvec_baselines.hpp"
#include "core/error.hpp"
#include "core/precision.hpp"
#include "core/run_options.hpp"
#include "core/text.hpp"
#include "kernels/ceilings/core_loops.hpp"
#include "kernels/gemm/gemm.hpp"
#include "kernels/matvec/shared_rows.hpp"
#include "workloads/generated_block.hpp"

namespace scalelab::benchmark {
namespace {

/// All whole cache lines, in blocks that the threads share out as matvec's do.
void read_on_cpu(std::span<const std::byte> bytes, ceilings::ReadPattern pattern) {
  // No power of two, which would put all streams into the same banks of memory.
  constexpr Index lines_in_block = 100'000;
  constexpr Index line = ceilings::words_per_line;
  const std::span words(reinterpret_cast<const std::uint64_t*>(bytes.data()),
                        bytes.size() / sizeof(std::uint64_t));
  matvec::share_rows(std::ssize(words) / line, lines_in_block, [&](Range lines) {
    ceilings::read_words(words.subspan(lines.begin * line, lines.size() * line), pattern, 1);
  });
}

/// Six plain reads of the matrix, and then the BLAS.
template <class Real>
std::vector<Baseline> cpu_matvec_baselines(const std::shared_ptr<GemvOperands<Real>>& operands,
                                           auto cblas_gemv) {
  std::vector<Baseline> baselines;
  for (const int streams : {1, 4, 8}) {
    for (const bool prefetches : {false, true}) {
      baselines.push_back(
          {fmt::format("read in {}{}", counted(streams, "stream"), prefetches ? ", prefetched" : ""), [=] {
             read_on_cpu(std::as_bytes(operands->a.host()), {streams, prefetches});
           }});
    }
  }
  make_cpu_gemm<Real>();  // It gives the BLAS the rank's number of threads.
  baselines.push_back({"CBLAS gemv", [=, n = narrow<int>(operands->x.size())] {
                         cblas_gemv(CblasRowMajor, CblasNoTrans, n, n, 1, operands->a.host().data(), n,
                                    operands->x.host().data(), 1, 0, operands->y.host().data(), 1);
                       }});
  return baselines;
}

/// As in matvec, y over its largest magnitude is the next x.
template <class Real>
void take_power_steps(const std::function<void()>& gemv, Index steps, Device& device,
                      GemvOperands<Real>& operands) {
  for (Index step = 0; step < steps; ++step) {
    poison(device, operands.y.view());
    gemv();
    operands.y.download();
    const std::span<const Real> y = operands.y.host();
    const Real largest = std::abs(std::ranges::max(y, {}, [](Real value) { return std::abs(value); }));
    std::ranges::transform(y, operands.x.host().begin(), [&](Real value) { return value / largest; });
    operands.x.upload();
  }
}

/// Each of a step's n additions rounds a sum of about sqrt(n) / 3, and such errors add up as a random walk. A
/// random matrix hands them on to the next step at about their size.
template <class Real>
void require_same_vector(const Path& answer, std::span<const Real> theirs, Index steps) {
  const auto file = open_array(answer);
  std::vector<Real> ours(theirs.size());
  file->read({{0, file->rows()}, {0, file->columns()}}, std::span(ours));
  const double limit = 16 * static_cast<double>(steps * std::ssize(ours)) * unit_roundoff<Real>;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const bool agrees = std::abs(ours[i] - theirs[i]) <= limit;
    if (!agrees) throw std::runtime_error(fmt::format("y[{}] is {}, and gemv's {}", i, ours[i], theirs[i]));
  }
}

template <class Real>
std::vector<Baseline> reads_and_gemv(const Problem& problem, Device& device, auto cblas_gemv) {
  const Index n = problem.size;
  const Index seed = problem.options.integer("seed");
  const auto operands =
      std::make_shared<GemvOperands<Real>>(GemvOperands<Real>{{device, n * n}, {device, n}, {device, n}});
  generate_block(RandomStream(seed, 0), n, {{0, n}, {0, n}}, n, operands->a.host());
  generate_block(RandomStream(seed, 1), n, {{0, 1}, {0, n}}, n, operands->x.host());
  operands->a.upload();
  operands->x.upload();
  std::vector<Baseline> baselines = device.kind() == DeviceKind::gpu
                                        ? gpu_matvec_baselines(device, operands)
                                        : cpu_matvec_baselines(operands, cblas_gemv);
  baselines.back().compare_answers = [operands, &device, gemv = baselines.back().step,
                                      steps = problem.options.integer("steps")](const Path& answer) {
    take_power_steps(gemv, steps, device, *operands);
    require_same_vector<Real>(answer, operands->y.host(), steps);
  };
  return baselines;
}

std::vector<Baseline> matvec_baselines(const Problem& problem, Device& device) {
  if (problem.options.has("input")) throw InputError("this benchmark takes generated matrices; give --size");
  return precision_of(problem.options) == Precision::f64
             ? reads_and_gemv<double>(problem, device, cblas_dgemv)
             : reads_and_gemv<float>(problem, device, cblas_sgemv);
}

}  // namespace
}  // namespace scalelab::benchmark

int main(int argc, char** argv) {
  return scalelab::benchmark::run_side_by_side("matvec", scalelab::benchmark::matvec_baselines, argc, argv);
}

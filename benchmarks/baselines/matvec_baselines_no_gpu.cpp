#include "benchmarks/baselines/matvec_baselines.hpp"

namespace scalelab::benchmark {

template <class Real>
std::vector<Baseline> gpu_matvec_baselines(Device& /*device*/,
                                           const std::shared_ptr<GemvOperands<Real>>& /*operands*/) {
  throw std::logic_error("a GPU in a build without CUDA");
}

template std::vector<Baseline> gpu_matvec_baselines(Device&, const std::shared_ptr<GemvOperands<double>>&);
template std::vector<Baseline> gpu_matvec_baselines(Device&, const std::shared_ptr<GemvOperands<float>>&);

}  // namespace scalelab::benchmark

#include "benchmarks/baselines/one_sided.hpp"

namespace scalelab::benchmark {

template <class Real>
std::function<void()> one_sided_tiles(Device& /*device*/, OneSidedSum<Real> /*sum*/) {
  throw std::logic_error("a GPU in a build without CUDA");
}

template std::function<void()> one_sided_tiles(Device&, OneSidedSum<double>);
template std::function<void()> one_sided_tiles(Device&, OneSidedSum<float>);

}  // namespace scalelab::benchmark

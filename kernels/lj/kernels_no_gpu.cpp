#include "kernels/lj/lj_kernels.hpp"

namespace scalelab::lj {

template <class Real>
std::unique_ptr<Kernels<Real>> make_gpu_kernels(Device& /*device*/, const PairSpace& /*space*/) {
  throw std::logic_error("a GPU in a build without CUDA");
}

template std::unique_ptr<Kernels<double>> make_gpu_kernels(Device&, const PairSpace&);
template std::unique_ptr<Kernels<float>> make_gpu_kernels(Device&, const PairSpace&);

}  // namespace scalelab::lj

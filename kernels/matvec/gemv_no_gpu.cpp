#include "kernels/matvec/gemv.hpp"

namespace scalelab::matvec {

template <class Real>
std::unique_ptr<Gemv<Real>> make_gpu_gemv(Device& /*device*/) {
  throw std::logic_error("a GPU in a build without CUDA");
}

template std::unique_ptr<Gemv<double>> make_gpu_gemv(Device&);
template std::unique_ptr<Gemv<float>> make_gpu_gemv(Device&);

}  // namespace scalelab::matvec

#include "kernels/gemm/gemm.hpp"

namespace scalelab {

template <class Real>
std::unique_ptr<Gemm<Real>> make_gpu_gemm(Device& /*device*/, Precision /*precision*/) {
  throw std::logic_error("a GPU in a build without CUDA");
}

template std::unique_ptr<Gemm<double>> make_gpu_gemm(Device&, Precision);
template std::unique_ptr<Gemm<float>> make_gpu_gemm(Device&, Precision);

}  // namespace scalelab

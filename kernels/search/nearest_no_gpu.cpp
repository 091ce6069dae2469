#include "kernels/search/nearest.hpp"

namespace scalelab::search {

template <class Real>
std::unique_ptr<Nearest<Real>> make_gpu_nearest(Device& /*device*/, const ShardShape& /*shape*/) {
  throw std::logic_error("a GPU in a build without CUDA");
}

template std::unique_ptr<Nearest<float>> make_gpu_nearest(Device&, const ShardShape&);
template std::unique_ptr<Nearest<double>> make_gpu_nearest(Device&, const ShardShape&);

}  // namespace scalelab::search

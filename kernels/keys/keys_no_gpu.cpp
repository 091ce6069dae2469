#include "kernels/keys/buckets.hpp"
#include "kernels/keys/key_tree.hpp"
#include "kernels/keys/read_back.hpp"

namespace scalelab::keys {

std::unique_ptr<KeyTree> make_gpu_key_tree(Device& /*device*/, View<const Key> /*leaves*/) {
  throw std::logic_error("a GPU in a build without CUDA");
}

std::unique_ptr<Buckets> make_gpu_buckets(Device& /*device*/, const Binning& /*binning*/, Index /*queries*/) {
  throw std::logic_error("a GPU in a build without CUDA");
}

std::unique_ptr<ReadBack> make_gpu_read_back(Device& /*device*/, View<const double> /*values*/) {
  throw std::logic_error("a GPU in a build without CUDA");
}

}  // namespace scalelab::keys

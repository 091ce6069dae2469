#include "kernels/keys/buckets.hpp"
#include "kernels/keys/key_tree.hpp"

namespace scalelab::keys {

std::unique_ptr<KeyTree> make_gpu_key_tree(Device& /*device*/, View<const Key> /*leaves*/) {
  throw std::logic_error("a GPU in a build without CUDA");
}

std::unique_ptr<Buckets> make_gpu_buckets(Device& /*device*/, std::span<const Key> /*splitters*/,
                                          Index /*queries*/) {
  throw std::logic_error("a GPU in a build without CUDA");
}

}  // namespace scalelab::keys

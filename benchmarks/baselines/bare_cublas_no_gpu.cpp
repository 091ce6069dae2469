#include "benchmarks/baselines/bare_cublas.hpp"

namespace scalelab::benchmark {

std::function<void()> bare_cublas(Device& /*device*/, Precision /*precision*/, int /*n*/, const void* /*a*/,
                                  const void* /*b*/, void* /*c*/) {
  throw std::logic_error("a GPU in a build without CUDA");
}

}  // namespace scalelab::benchmark

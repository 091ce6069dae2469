#include "benchmarks/baselines/thrust_lower_bound.hpp"

namespace scalelab::benchmark {

void thrust_lower_bound(Device& /*device*/, View<const std::uint64_t> /*keys*/,
                        View<const std::uint64_t> /*queries*/, View<Index> /*positions*/) {
  throw std::logic_error("a GPU in a build without CUDA");
}

}  // namespace scalelab::benchmark

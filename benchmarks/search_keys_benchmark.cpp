// search-keys beside std::lower_bound or thrust::lower_bound, on the same keys and queries in the same kind
// of memory, huge pages included. All positions are compared.

#include "benchmarks/baselines/thrust_lower_bound.hpp"
#include "benchmarks/side_by_side.hpp"
#include "core/buffer.hpp"
#include "formats/key_list.hpp"
#include "workloads/search_keys/key_input.hpp"

namespace scalelab::benchmark {
namespace {

using keys::Key;

class BinarySearch {
 public:
  BinarySearch(const keys::KeyInput& input, Device& device)
      : device_(device),
        keys_(device, input.keys()),
        queries_(device, input.queries()),
        positions_(device, input.queries()) {
    input.load_keys(0, keys_.host());
    input.load_queries(0, queries_.host());
    keys_.upload();
    queries_.upload();
  }

  void step() {
    if (device_.kind() == DeviceKind::gpu)
      return thrust_lower_bound(device_, keys_.view(), queries_.view(), positions_.view());
    const std::span<const Key> sorted = keys_.host();
    const std::span<const Key> queries = queries_.host();
    const std::span<Index> positions = positions_.host();
#pragma omp parallel for schedule(static)
    for (std::size_t i = 0; i < queries.size(); ++i) {
      positions[i] = std::lower_bound(sorted.begin(), sorted.end(), queries[i]) - sorted.begin();
    }
  }

  void compare_with(const Path& answer) {
    std::vector<Key> written(positions_.size());
    read_keys(answer, 0, written);
    positions_.download();
    if (!std::ranges::equal(written, positions_.host(), std::cmp_equal<Key, Index>)) {
      throw std::runtime_error("the positions differ from the baseline's");
    }
  }

 private:
  Device& device_;
  MirroredBuffer<Key> keys_;
  MirroredBuffer<Key> queries_;
  MirroredBuffer<Index> positions_;
};

Baseline binary_search(const Problem& problem, Device& device) {
  const auto search = std::make_shared<BinarySearch>(keys::KeyInput(problem.options), device);
  return {device.kind() == DeviceKind::gpu ? "thrust::lower_bound" : "std::lower_bound",
          [search] { search->step(); }, [search](const Path& answer) { search->compare_with(answer); }};
}

}  // namespace
}  // namespace scalelab::benchmark

int main(int argc, char** argv) {
  return scalelab::benchmark::run_side_by_side("search-keys", scalelab::benchmark::binary_search, argc, argv);
}

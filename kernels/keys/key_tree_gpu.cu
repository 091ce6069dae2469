#include "backends/cuda/cuda_device.hpp"
#include "core/buffer.hpp"
#include "kernels/keys/key_tree.hpp"

// A *team* of four lanes reads a node with one 16-byte load each, which the cache serves as one request; a
// thread on its own would need four. The team takes its four queries down together, so four loads are in
// flight.

namespace scalelab::keys {
namespace {

constexpr int tree_threads = 256;
constexpr int team_lanes = 4;
constexpr unsigned whole_warp = 0xffffffffU;
static_assert(team_lanes * sizeof(ulonglong2) == node_keys * sizeof(Key));

__global__ void build_index(const __grid_constant__ Tree tree) {
  const Index place = Index{blockIdx.x} * tree_threads + threadIdx.x;
  if (place < tree.layout.index_keys()) tree.build(place);
}

struct Team {
  Key queries[team_lanes];
  Index nodes[team_lanes];

  /// Moves each query from its node of `level` to `fan_out` x node + the node's keys below the query.
  template <bool streamed>
  __device__ void descend(const Key* level, Index fan_out) {
    const auto* pairs = reinterpret_cast<const ulonglong2*>(level) + threadIdx.x % team_lanes;
    ulonglong2 loaded[team_lanes];
#pragma unroll
    for (int i = 0; i < team_lanes; ++i) {
      const ulonglong2* pair = pairs + nodes[i] * team_lanes;
      loaded[i] = streamed ? __ldcs(pair) : __ldg(pair);
    }
    // A byte for each query, so that two shuffles add up all four counts.
    unsigned below = 0;
#pragma unroll
    for (int i = 0; i < team_lanes; ++i) {
      below += (unsigned{loaded[i].x < queries[i]} + unsigned{loaded[i].y < queries[i]}) << 8 * i;
    }
    below += __shfl_xor_sync(whole_warp, below, 1);
    below += __shfl_xor_sync(whole_warp, below, 2);
#pragma unroll
    for (int i = 0; i < team_lanes; ++i) nodes[i] = nodes[i] * fan_out + (below >> 8 * i & 0xffU);
  }
};

template <bool stream_leaves>
__global__ void __launch_bounds__(tree_threads)
    search_tree(const __grid_constant__ Tree tree, int streamed_height, const Key* queries, Index count,
                Index first_position, Index* positions) {
  const Index mine = Index{blockIdx.x} * tree_threads + threadIdx.x;
  const Key query = mine < count ? __ldcs(queries + mine) : 0;
  Team team{};
#pragma unroll
  for (int i = 0; i < team_lanes; ++i) team.queries[i] = __shfl_sync(whole_warp, query, i, team_lanes);

  int height = tree.layout.height;
  for (; height > streamed_height; --height) team.descend<false>(tree.level(height), node_children);
  for (; height > 0; --height) team.descend<true>(tree.level(height), node_children);
  team.descend<stream_leaves>(tree.leaves, node_keys);

  Index position = 0;
#pragma unroll
  for (int i = 0; i < team_lanes; ++i) position = i == threadIdx.x % team_lanes ? team.nodes[i] : position;
  if (mine < count) __stcs(positions + mine, first_position + position);
}

class GpuKeyTree final : public KeyTree {
 public:
  GpuKeyTree(Device& device, View<const Key> leaves)
      : device_(CudaDevice::of(device)),
        index_(device, TreeLayout(leaves.size()).index_keys()),
        tree_{TreeLayout(leaves.size()), leaves.address(), leaves.size(), index_.view().address()} {}

  void build() override {
    if (index_.size() == 0) return;
    build_index<<<blocks_for(index_.size()), tree_threads, 0, device_.stream()>>>(tree_);
    check_launch("build_index");
  }

  void search(View<const Key> queries, Index first_position, View<Index> positions) override {
    require_same_size(positions.size(), queries.size());
    if (queries.empty()) return;
    const int streamed = streamed_levels();
    const auto kernel = streamed > 0 ? search_tree<true> : search_tree<false>;
    kernel<<<blocks_for(queries.size()), tree_threads, 0, device_.stream()>>>(
        tree_, std::max(streamed - 1, 0), queries.address(), queries.size(), first_position,
        positions.address());
    check_launch("search_tree");
  }

  std::string name() const override { return "four lanes a node, CUDA"; }

 private:
  static int blocks_for(Index items) { return narrow<int>(ceil_div(items, tree_threads)); }

  /// The levels that the L2 cache cannot hold are read as streams, so that they do not evict those above.
  int streamed_levels() const {
    int levels = 0;
    for (Index bytes = tree_.leaf_keys * bytes_of<Key>; bytes > device_.properties().l2CacheSize;
         bytes /= node_children)
      ++levels;
    return levels;
  }

  CudaDevice& device_;
  Buffer<Key> index_;
  Tree tree_;
};

}  // namespace

std::unique_ptr<KeyTree> make_gpu_key_tree(Device& device, View<const Key> leaves) {
  return std::make_unique<GpuKeyTree>(device, leaves);
}

}  // namespace scalelab::keys

#include "core/buffer.hpp"
#include "kernels/keys/key_tree.hpp"
#include "kernels/keys/tree_descent.hpp"

namespace scalelab::keys {
namespace {

class CpuKeyTree final : public KeyTree {
 public:
  CpuKeyTree(Device& device, View<const Key> leaves)
      : index_(device, TreeLayout(leaves.size()).index_keys()),
        tree_{TreeLayout(leaves.size()), leaves.address(), leaves.size(), index_.view().address()} {}

  void build() override {
#pragma omp parallel for schedule(static)
    for (Index place = 0; place < index_.size(); ++place) tree_.build(place);
  }

  void search(View<const Key> queries, Index first_position, View<Index> positions) override {
    require_same_size(positions.size(), queries.size());
    constexpr Index piece = 1024;
#pragma omp parallel for schedule(static) if (queries.size() > piece)
    for (Index first = 0; first < queries.size(); first += piece) {
      descend_tree(tree_, queries.address() + first, std::min(piece, queries.size() - first), first_position,
                   positions.address() + first);
    }
  }

  std::string name() const override { return std::string("batched descent, ") + tree_descent_target(); }

 private:
  Buffer<Key> index_;
  Tree tree_;
};

}  // namespace

std::unique_ptr<KeyTree> make_cpu_key_tree(Device& device, View<const Key> leaves) {
  return std::make_unique<CpuKeyTree>(device, leaves);
}

}  // namespace scalelab::keys

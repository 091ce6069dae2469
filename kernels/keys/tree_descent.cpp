#include "kernels/keys/tree_descent.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/keys/tree_descent.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scalelab::keys::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Enough that a query's next node has come from memory when its turn comes again.
constexpr Index batch_queries = 128;

HWY_INLINE Index keys_below(const Key* node, Key query) {
  const hn::CappedTag<Key, node_keys> d;
  const auto queries = hn::Set(d, query);
  std::size_t count = 0;
#pragma GCC unroll 8
  for (std::size_t key = 0; key < node_keys; key += hn::Lanes(d)) {
    count += hn::CountTrue(d, hn::Lt(hn::Load(d, node + key), queries));
  }
  return static_cast<Index>(count);
}

/// A whole batch goes down one level at a time, so that its cache misses overlap.
void descend_in_batches(const Tree& tree, const Key* queries, Index count, Index first_position,
                        Index* positions) {
  for (Index first = 0; first < count; first += batch_queries) {
    const Index size = std::min(batch_queries, count - first);
    const Key* batch = queries + first;
    // Where each query's node begins in its level.
    std::array<Index, batch_queries> places{};
    for (int height = tree.layout.height; height > 0; --height) {
      const Key* level = tree.level(height);
      const Key* next_level = tree.level(height - 1);
      for (Index i = 0; i < size; ++i) {
        places[i] = places[i] * node_children + keys_below(level + places[i], batch[i]) * node_keys;
        __builtin_prefetch(next_level + places[i], 0, 2);
      }
    }
    for (Index i = 0; i < size; ++i) {
      positions[first + i] = first_position + places[i] + keys_below(tree.leaves + places[i], batch[i]);
    }
  }
}

const char* descent_target() { return hwy::TargetName(HWY_TARGET); }

}  // namespace scalelab::keys::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scalelab::keys {

HWY_EXPORT(descend_in_batches);
HWY_EXPORT(descent_target);

void descend_tree(const Tree& tree, const Key* queries, Index count, Index first_position, Index* positions) {
  HWY_DYNAMIC_DISPATCH(descend_in_batches)(tree, queries, count, first_position, positions);
}

const char* tree_descent_target() { return HWY_DYNAMIC_DISPATCH(descent_target)(); }

}  // namespace scalelab::keys
#endif

#pragma once

#include "kernels/keys/tree_layout.hpp"

namespace scalelab::keys {

/// KeyTree::search on one thread, with the widest vectors that the CPU has.
void descend_tree(const Tree& tree, const Key* queries, Index count, Index first_position, Index* positions);
const char* tree_descent_target();

}  // namespace scalelab::keys

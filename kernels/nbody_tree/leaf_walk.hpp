#pragma once

#include "kernels/nbody_tree/cells.hpp"

namespace scalelab::nbody {

/// Walks the trees for the bodies of one leaf, on the calling thread and the widest vectors that the CPU has.
void walk_leaf(const Walk<double>& walk, Index leaf);
void walk_leaf(const Walk<float>& walk, Index leaf);

}  // namespace scalelab::nbody

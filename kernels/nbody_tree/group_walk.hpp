#pragma once

#include "kernels/nbody_tree/cells.hpp"

namespace scalelab::nbody {

/// Walks a tree for the bodies of one group, on the calling thread and the widest vectors that the CPU
/// has.
void walk_group(const Walk<double>& walk, Index group);
void walk_group(const Walk<float>& walk, Index group);

}  // namespace scalelab::nbody

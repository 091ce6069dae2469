#pragma once

#include "core/workload.hpp"

namespace scalelab {

/// Gravity by a Barnes-Hut tree, cut along a Hilbert curve by measured work.
std::unique_ptr<Workload> make_nbody_tree();

}  // namespace scalelab

#pragma once

#include "core/workload.hpp"

namespace scalelab {

/// Gravity between all pairs of bodies, on a ring of ranks.
std::unique_ptr<Workload> make_nbody();

}  // namespace scalelab

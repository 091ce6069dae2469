#pragma once

#include "core/workload.hpp"

namespace scalelab {

/// Molecular dynamics of Lennard-Jones atoms in a periodic box, on a 3D grid of ranks with a halo.
std::unique_ptr<Workload> make_nbody_lj();

}  // namespace scalelab

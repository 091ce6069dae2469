#pragma once

#include "formats/bodies_file.hpp"

namespace scalelab::nbody {

/// One of the `count` equal bodies of a Plummer sphere in Henon's units: G = 1, a total mass of 1 and, on
/// average, a kinetic energy of 1/4 and a potential energy of -1/2. Where it is and how it moves depend on
/// `seed` and `index` alone, so the sphere is not recentred or rescaled.
BodyRow plummer_body(Index seed, Index index, Index count);

}  // namespace scalelab::nbody

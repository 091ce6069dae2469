#pragma once

#include "core/workload.hpp"

namespace scalelab {

/// y = A x for a dense matrix, each step's y becoming the next one's x.
std::unique_ptr<Workload> make_matvec();

}  // namespace scalelab

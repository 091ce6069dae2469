#pragma once

#include "core/workload.hpp"

namespace scalelab {

/// C = A B for dense matrices, by SUMMA.
std::unique_ptr<Workload> make_matmul();

}  // namespace scalelab

#pragma once

#include "core/workload.hpp"

namespace scalelab {

/// The exact k nearest neighbours of each query, in a base that is sharded over the ranks.
std::unique_ptr<Workload> make_search();

}  // namespace scalelab

#pragma once

#include "core/registry.hpp"

namespace scalelab {

Registry builtin_workloads();

}  // namespace scalelab

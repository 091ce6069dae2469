#pragma once

#include <string>
#include <vector>

#include "core/registry.hpp"

namespace scalelab {

/// The whole program, for these workloads. `words` is argv. Returns the exit status.
int run_app(const Registry& registry, const std::vector<std::string>& words);

}  // namespace scalelab

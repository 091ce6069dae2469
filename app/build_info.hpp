#pragma once

#include <string>

// Defined in a file that cmake/write_commit.cmake writes at each build.

namespace scalelab {

std::string build_version();
/// Ends in "-dirty" when the tree had changes; "unknown" outside a git checkout.
std::string build_commit();

}  // namespace scalelab

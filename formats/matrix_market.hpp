#pragma once

#include "formats/array_file.hpp"

namespace scalelab {

bool is_matrix_market(const Path& path);

/// Coordinate or array; real, integer or pattern; general, symmetric or skew-symmetric. Repeated entries
/// add up. It is text, so each rank reads all of it and keeps its block.
std::unique_ptr<ArrayFile> open_matrix_market(const Path& path);

}  // namespace scalelab

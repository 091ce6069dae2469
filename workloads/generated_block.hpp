#pragma once

#include <span>

#include "core/random.hpp"
#include "formats/array_file.hpp"

namespace scalelab {

/// Fills in a block of a matrix whose entries are uniform in [-1, 1). Its rows lie `stride` apart in
/// `values`.
template <class Real>
void generate_block(RandomStream random, Index matrix_columns, Block block, Index stride,
                    std::span<Real> values) {
#pragma omp parallel for schedule(static)
  for (Index row = block.rows.begin; row < block.rows.end; ++row) {
    const std::span<Real> line = values.subspan((row - block.rows.begin) * stride);
    for (Index column = block.columns.begin; column < block.columns.end; ++column) {
      line[column - block.columns.begin] = static_cast<Real>(random.centred(row * matrix_columns + column));
    }
  }
}

}  // namespace scalelab

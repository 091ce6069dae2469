#pragma once

#include <algorithm>
#include <span>

#include "core/index.hpp"

namespace scalelab {

/// A matrix at the start of a larger one, whose rows lie `stride` apart and whose other entries are zero.
template <class Real>
struct PaddedRows {
  std::span<Real> values;
  Index rows;
  Index columns;
  Index stride;

  /// Where the rows lie end to end, as in a file: before `spread`, and after `close_up`.
  std::span<Real> dense() const { return values.first(rows * columns); }

  void zero_padding() const {
    for (Index row = 0; row < rows; ++row)
      std::ranges::fill(values.subspan(row * stride + columns, stride - columns), Real{0});
    std::ranges::fill(values.subspan(rows * stride), Real{0});
  }

  void spread() const {
    for (Index row = rows - 1; row > 0 && stride > columns; --row)
      std::ranges::copy_backward(values.subspan(row * columns, columns),
                                 values.begin() + row * stride + columns);
    zero_padding();
  }

  void close_up() const {
    for (Index row = 1; row < rows && stride > columns; ++row)
      std::ranges::copy(values.subspan(row * stride, columns), values.begin() + row * columns);
  }
};

}  // namespace scalelab

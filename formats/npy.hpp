#pragma once

#include <string_view>

#include "formats/array_file.hpp"

namespace scalelab {

bool is_npy(const Path& path);

/// NumPy's format, versions 1 to 3: real, integer or Boolean values of either byte order, in C or Fortran
/// order.
std::unique_ptr<ArrayFile> open_npy(const Path& path);

/// A two-dimensional .npy file in C order, of double, float or Index, that many ranks can write at once.
template <class T>
class NpyLayout {
 public:
  NpyLayout(Index rows, Index columns);

  void write_header(File& file) const;
  /// `values` holds the block row by row.
  void write_block(File& file, Block block, std::span<const T> values) const;

 private:
  Index columns_;
  std::string header_;
};

}  // namespace scalelab

#pragma once

#include <string_view>

#include "formats/binary_array.hpp"

namespace scalelab {

bool is_npy(const Path& path);

/// NumPy's format, versions 1 to 3: real, integer or Boolean values of either byte order, in C or Fortran
/// order.
std::unique_ptr<ArrayFile> open_npy(const Path& path);
BinaryLayout read_npy_header(const Path& path);

/// A .npy file in C order, of double, float or Index, that many ranks can write at once.
template <class T>
class NpyLayout {
 public:
  NpyLayout(Index rows, Index columns);
  /// One dimension, whose blocks are those of a single column.
  explicit NpyLayout(Index length);

  void write_header(File& file) const;
  /// `values` holds the block row by row.
  void write_block(File& file, Block block, std::span<const T> values) const;

 private:
  NpyLayout(std::string_view shape, Index columns);

  Index columns_;
  std::string header_;
};

}  // namespace scalelab

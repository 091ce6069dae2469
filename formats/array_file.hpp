#pragma once

#include <memory>
#include <span>

#include "core/files.hpp"

namespace scalelab {

/// Rows and columns of a two-dimensional array.
struct Block {
  Range rows;
  Range columns;

  Index size() const { return rows.size() * columns.size(); }
};

/// A two-dimensional array of numbers in a file, of which each rank reads its own block. A list is one
/// column. Every fault is an InputError that names the file and the place: also a NaN, an infinity, or a
/// value beyond the range of the type that it is read into.
class ArrayFile {
 public:
  virtual ~ArrayFile() = default;

  virtual Index rows() const = 0;
  virtual Index columns() const = 0;
  /// Fills `values` row by row.
  virtual void read(Block block, std::span<double> values) const = 0;
  virtual void read(Block block, std::span<float> values) const = 0;
};

/// Reads the header alone. .npy and Matrix Market are known by their contents; .fvecs, .bvecs, .ivecs,
/// .fbin, .u8bin and .i8bin, which have no signature, by their endings.
std::unique_ptr<ArrayFile> open_array(const Path& path);

}  // namespace scalelab

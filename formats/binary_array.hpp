#pragma once

#include "formats/array_file.hpp"

namespace scalelab {

enum class ElementKind { real, integer, natural };

struct ElementType {
  ElementKind kind = ElementKind::real;
  int bytes = 8;
  bool big_endian = false;
};

/// Where a binary file keeps its numbers. A *line* is a row or, if `column_major`, a column.
struct BinaryLayout {
  Index rows = 0;
  Index columns = 0;
  ElementType element;
  Index header_bytes = 0;
  bool column_major = false;
  /// Whether each line begins with its length as an int32.
  bool length_prefixed = false;
};

/// Refuses a file whose size is not that of the layout.
std::unique_ptr<ArrayFile> open_binary_array(const Path& path, const BinaryLayout& layout);
/// Reads a block exactly, by the rules of key_list.hpp.
void read_binary_keys(const Path& path, const BinaryLayout& layout, Block block,
                      std::span<std::uint64_t> keys);

/// The TEXMEX formats: each row is an int32 length and that many elements.
std::unique_ptr<ArrayFile> open_vecs(const Path& path, ElementType element);
/// The big-ann-benchmarks formats: uint32 rows, uint32 columns, and the elements row by row.
std::unique_ptr<ArrayFile> open_bin(const Path& path, ElementType element);

}  // namespace scalelab

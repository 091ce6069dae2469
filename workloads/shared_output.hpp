#pragma once

#include "core/group.hpp"
#include "formats/npy.hpp"

namespace scalelab {

/// Collective. Each rank writes its part through `write`; the file appears at `path` only when it is whole.
void write_together(Group& world, const Path& path, const std::function<void(File&)>& write);

/// Collective. Writes a rows x columns .npy file, of which this rank holds `block`.
template <class T>
void write_npy_together(Group& world, const Path& path, Index rows, Index columns, Block block,
                        std::span<const T> values) {
  const NpyLayout<T> layout(rows, columns);
  write_together(world, path, [&](File& file) {
    if (world.is_root()) layout.write_header(file);
    layout.write_block(file, block, values);
  });
}

/// Collective. Writes a one-dimensional .npy file, of which this rank holds `part`.
template <class T>
void write_list_together(Group& world, const Path& path, Index length, Range part,
                         std::span<const T> values) {
  const NpyLayout<T> layout(length);
  write_together(world, path, [&](File& file) {
    if (world.is_root()) layout.write_header(file);
    layout.write_block(file, {part, {0, 1}}, values);
  });
}

}  // namespace scalelab

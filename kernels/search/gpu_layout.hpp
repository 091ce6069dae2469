#pragma once

#include "kernels/search/nearest.hpp"

namespace scalelab::search {

/// A warp multiplies a *tile* of queries by a tile of base vectors, one *step* of components at a time.
inline constexpr int tile_vectors = 64;
inline constexpr int step_components = 16;

/// The extents of the GPU kernel's buffers. Free of CUDA, so that every build can estimate them.
struct GpuLayout {
  /// Even, since the filter takes two steps a turn.
  Index steps;
  /// With a spare tile, into which the filter reads ahead.
  Index padded_rows;
  /// The queries that are searched together.
  Index batch;
  /// The candidates of one query in one round. A round is expected to bring 3 k at most.
  Index capacity;

  explicit constexpr GpuLayout(const ShardShape& shape)
      : steps(round_up(ceil_div(shape.dim, step_components), 2)),
        padded_rows(round_up(shape.ids.size(), tile_vectors) + tile_vectors),
        batch(round_up(std::clamp<Index>(shape.queries, 1, 16384), tile_vectors)),
        capacity(1024 + 4 * shape.k) {}

  constexpr double bytes() const {
    const auto packed = static_cast<double>(2 * step_components * steps);
    return static_cast<double>(padded_rows) * (packed + 4) +
           static_cast<double>(batch) * (packed + 16 + 4 * static_cast<double>(capacity));
  }
};

}  // namespace scalelab::search

#pragma once

#include "kernels/search/nearest.hpp"

namespace scalelab::search {

/// A warp multiplies a *tile* of queries by a tile of base vectors, one *step* of components at a time.
inline constexpr int tile_vectors = 64;
inline constexpr int step_components = 16;

/// The extents of the GPU kernel's buffers. Free of CUDA, so that every build can estimate them.
struct GpuLayout {
  static constexpr Index usual_round = Index{1} << 18;

  /// The steps are even, since the filter takes two steps a turn.
  Index steps;
  /// The rows include a spare tile, into which the filter reads ahead.
  Index padded_rows;
  /// The queries that are searched together.
  Index batch;
  /// A limit on a round's positions bounds what an overflow costs. Few queries get longer rounds, since
  /// starting a round would take as long as scoring it.
  Index longest_round;
  /// The room for one query's candidates in one round, which grows with the round.
  Index capacity;

  explicit constexpr GpuLayout(const ShardShape& shape)
      : steps(round_up(ceil_div(shape.dim, step_components), 2)),
        padded_rows(round_up(shape.ids.size(), tile_vectors) + tile_vectors),
        batch(round_up(std::clamp<Index>(shape.queries, 1, 16384), tile_vectors)),
        longest_round(usual_round * std::clamp<Index>(1024 / batch, 1, 4)),
        capacity(std::max<Index>(2048, 1024 + 4 * shape.k) *
                 ceil_div(std::clamp<Index>(shape.ids.size(), 1, longest_round), usual_round)) {}

  constexpr double bytes() const {
    const auto packed = static_cast<double>(2 * step_components * steps);
    return static_cast<double>(padded_rows) * (packed + 4) +
           static_cast<double>(batch) * (packed + 24 + 8 * static_cast<double>(capacity));
  }
};

}  // namespace scalelab::search

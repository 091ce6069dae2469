#pragma once

#include <array>

namespace scalelab {

/// Along x, y and z.
using GridPoint = std::array<int, 3>;
using Lengths = std::array<double, 3>;

/// Ranks laid out in three dimensions, x varying fastest. Each owns one of the equal blocks of a box.
struct CartesianGrid {
  GridPoint shape{1, 1, 1};
  std::array<bool, 3> periodic{true, true, true};

  int ranks() const { return shape[0] * shape[1] * shape[2]; }
  GridPoint point_of(int rank) const {
    return {rank % shape[0], rank / shape[0] % shape[1], rank / shape[0] / shape[1]};
  }
  int rank_at(GridPoint point) const { return (point[2] * shape[1] + point[1]) * shape[0] + point[0]; }
  Lengths block_of(const Lengths& box) const {
    return {box[0] / shape[0], box[1] / shape[1], box[2] / shape[2]};
  }
};

/// The periodic grid of exactly `ranks` ranks whose blocks of `box` have the least surface; of equals, the
/// one that cuts z most and x least.
CartesianGrid least_surface_grid(int ranks, const Lengths& box);

}  // namespace scalelab

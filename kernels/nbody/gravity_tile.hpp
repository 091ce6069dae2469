#pragma once

#include <array>

#include "kernels/nbody/gravity.hpp"

// One thread's piece of the CPU kernel, on the widest vectors that the CPU has. A *tile* is Pairs with at
// most `largest_tile` rows and columns, which stays in the first-level cache.

namespace scalelab::nbody {

inline constexpr int largest_tile = longest_partial_sum;

template <class Real>
struct TileForces {
  std::array<Vector3<Real>, largest_tile> of_rows;
  std::array<Vector3<Real>, largest_tile> of_columns;
};
using TilePotentials = std::array<Potentials, largest_tile>;

// These overwrite the results of the tile's bodies.
void tile_forces(const Pairs<double>& tile, double softening_squared, TileForces<double>& forces);
void tile_forces(const Pairs<float>& tile, float softening_squared, TileForces<float>& forces);
void tile_potentials(const Pairs<double>& tile, double softening_squared, TilePotentials& of_rows);
void tile_potentials(const Pairs<float>& tile, double softening_squared, TilePotentials& of_rows);

/// Such as "AVX2".
std::string tile_instruction_set();

}  // namespace scalelab::nbody

#pragma once

#include <array>

#include "kernels/lj/atoms.hpp"

namespace scalelab::lj {

/// The start of LAMMPS's Lennard-Jones benchmark: an fcc crystal that is hot enough to melt.
struct Lattice {
  static constexpr double density = 0.8442;
  static constexpr double temperature = 1.44;
  static constexpr Index atoms_per_cell = 4;

  /// Unit cells along x, y and z.
  std::array<Index, 3> cells{1, 1, 1};

  static double spacing();
  Index atoms() const { return atoms_per_cell * cells[0] * cells[1] * cells[2]; }
  std::array<double, 3> lengths() const;
  /// Atoms are numbered cell by cell, x varying fastest.
  Index first_atom(std::array<Index, 3> cell) const {
    return atoms_per_cell * ((cell[2] * cells[1] + cell[1]) * cells[0] + cell[0]);
  }
  Vec3<double> position(Index atom) const;
};

/// The lattice with the nearest number of atoms, and of equals the one most like a cube. Its longest edge is
/// at most a quarter and one cell longer than its shortest.
Lattice nearest_lattice(Index atoms);

}  // namespace scalelab::lj

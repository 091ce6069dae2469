#include "workloads/lj/lattice.hpp"

#include <cmath>

namespace scalelab::lj {

double Lattice::spacing() { return std::cbrt(atoms_per_cell / density); }

std::array<double, 3> Lattice::lengths() const {
  const auto length = [&](int axis) { return spacing() * static_cast<double>(cells[axis]); };
  return {length(0), length(1), length(2)};
}

Vec3<double> Lattice::position(Index atom) const {
  static const double edge = spacing();
  constexpr std::array<Vec3<double>, atoms_per_cell> basis{
      {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}};
  const Index cell = atom / atoms_per_cell;
  const Vec3<Index> corner{cell % cells[0], cell / cells[0] % cells[1], cell / cells[0] / cells[1]};
  return (corner.as<double>() + basis[atom % atoms_per_cell]) * edge;
}

Lattice nearest_lattice(Index atoms) {
  Lattice best;
  const auto badness = [&](const Lattice& lattice) {
    return std::pair{std::abs(lattice.atoms() - atoms), lattice.cells[2] - lattice.cells[0]};
  };
  const auto edge = static_cast<Index>(std::cbrt(static_cast<double>(atoms) / Lattice::atoms_per_cell));
  for (Index x = std::max<Index>(1, edge * 3 / 4 - 1); x <= edge + 1; ++x) {
    const Index longest = x + x / 4 + 1;
    for (Index y = x; y <= longest; ++y) {
      const Index below = atoms / (Lattice::atoms_per_cell * x * y);
      for (const Index z : {below, below + 1}) {
        const Lattice lattice{{x, y, std::clamp(z, y, longest)}};
        if (badness(lattice) < badness(best)) best = lattice;
      }
      if (below < y) break;
    }
  }
  return best;
}

}  // namespace scalelab::lj

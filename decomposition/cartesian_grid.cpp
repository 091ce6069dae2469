#include "decomposition/cartesian_grid.hpp"

#include <limits>

namespace scalelab {

CartesianGrid least_surface_grid(int ranks, const Lengths& box) {
  // Rounding must not decide between grids that differ only in the order of their axes.
  constexpr double clearly_less = 1 - 1e-12;
  CartesianGrid best;
  double least = std::numeric_limits<double>::infinity();
  for (int x = 1; x <= ranks; ++x) {
    if (ranks % x != 0) continue;
    for (int y = 1; y <= ranks / x; ++y) {
      if (ranks / x % y != 0) continue;
      const CartesianGrid grid{.shape = {x, y, ranks / x / y}};
      const Lengths block = grid.block_of(box);
      const double surface = block[0] * block[1] + block[1] * block[2] + block[2] * block[0];
      if (surface < least * clearly_less) {
        least = surface;
        best = grid;
      }
    }
  }
  return best;
}

}  // namespace scalelab

#include "kernels/nbody_tree/hilbert.hpp"

#include <bit>

namespace scalelab::nbody {
namespace {

/// How the curve passes through a cell, after Hamilton, "Compact Hilbert Indices" (2006).
struct Orientation {
  unsigned entry_corner;
  unsigned axis;

  /// Moves into an octant, and returns how many others the curve visits before it.
  unsigned descend(unsigned octant) {
    const auto rotate_left = [](unsigned bits, unsigned by) { return (bits << by | bits >> (3 - by)) & 7; };
    const unsigned turn = (axis + 1) % 3;
    const unsigned gray = rotate_left(octant ^ entry_corner, 3 - turn);
    const unsigned digit = gray ^ gray >> 1 ^ gray >> 2;
    const unsigned before = digit == 0 ? 0 : (digit - 1) & ~1U;
    entry_corner ^= rotate_left(before ^ before >> 1, turn);
    axis = (turn + (digit == 0 ? 0 : std::countr_one((digit - 1) | 1U))) % 3;
    return digit;
  }
};

constexpr Vector3<double> diagonal{1, 1, 1};

double longest_side(const Box<double>& box) {
  const Vector3<double> size = box.high - box.low;
  return std::max({size.x, size.y, size.z});
}

}  // namespace

std::vector<std::uint16_t> hilbert_table() {
  constexpr unsigned orientations = 8 * 3;
  std::vector<std::uint16_t> table;
  for (unsigned index = 0; index < orientations * 64; ++index) {
    Orientation orientation{index / 64 % 8, index / 64 / 8};
    const auto octant = [](unsigned bits) { return (bits >> 2 & 4) | (bits >> 1 & 2) | (bits & 1); };
    const unsigned coarse = orientation.descend(octant(index >> 1));
    const unsigned fine = orientation.descend(octant(index));
    table.push_back(static_cast<std::uint16_t>((orientation.axis * 8 + orientation.entry_corner) * 64 +
                                               coarse * 8 + fine));
  }
  return table;
}

Cube cube_around(const Box<double>& bounds) {
  const double extent = longest_side(bounds);
  return {bounds.low - extent / 8 * diagonal, 1.25 * extent};
}

bool still_fits(const Cube& cube, const Box<double>& bounds) {
  const Box<double> box{cube.corner, cube.corner + cube.side * diagonal};
  return box.distance_squared(bounds.low) == 0 && box.distance_squared(bounds.high) == 0 &&
         cube.side <= 4 * longest_side(bounds);
}

}  // namespace scalelab::nbody

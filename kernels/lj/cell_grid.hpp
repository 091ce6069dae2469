#pragma once

#include <cmath>

#include "core/device.hpp"
#include "kernels/lj/atoms.hpp"

namespace scalelab::lj {

/// The space in which one rank looks for pairs.
struct PairSpace {
  /// The edges of the block with its halo, which is centred on the origin.
  Vec3<double> extent{};
  double density = 0;
  double cutoff = 0;
  /// Pairs nearer than this are listed. Lists are built in f32, so it includes a margin for that rounding.
  double reach = 0;

  double expected_slots() const { return density * extent.x * extent.y * extent.z; }
  double expected_neighbours() const { return density * 4.19 * reach * reach * reach; }
};

struct CellAxis {
  float low;
  float edge;
  float inverse_edge;
  int cells;

  constexpr int cell_of(float coordinate) const {
    const int cell = static_cast<int>((coordinate - low) * inverse_edge);
    return cell < 0 ? 0 : (cell < cells ? cell : cells - 1);
  }
  /// The gap between a cell and the interval from `from` to `to`.
  constexpr float gap(int cell, float from, float to) const {
    const float start = low + static_cast<float>(cell) * edge;
    const float below = start - to;
    const float above = from - start - edge;
    const float distance = below > above ? below : above;
    return distance > 0 ? distance : 0;
  }
};

/// Cells numbered along x first, and short along x. Atoms sorted by cell then form rows, in each of which
/// those near a point are one run.
struct CellGrid {
  CellAxis x;
  CellAxis y;
  CellAxis z;

  constexpr std::uint32_t cells() const { return x.cells * y.cells * z.cells; }
  constexpr std::uint32_t cell_of(const Vec3<float>& point) const {
    return (z.cell_of(point.z) * y.cells + y.cell_of(point.y)) * x.cells + x.cell_of(point.x);
  }

  /// Atoms are stored along a path that winds through all cells, back and forth along x and along y. So
  /// consecutive atoms are neighbours, at the end of a row too.
  constexpr std::uint32_t place_on_path(const Vec3<float>& point) const {
    const auto wind = [](int line, int length, int index) {
      return line * length + (line % 2 == 0 ? index : length - 1 - index);
    };
    return wind(wind(z.cell_of(point.z), y.cells, y.cell_of(point.y)), x.cells, x.cell_of(point.x));
  }

  /// Calls `visit(first, end)` with the cells of each row that come within `reach` of `point`.
  template <class Visit>
  constexpr void for_each_run(const Vec3<float>& point, float reach, const Visit& visit) const {
    const int first_y = y.cell_of(point.y - reach);
    const int last_y = y.cell_of(point.y + reach);
    const int last_z = z.cell_of(point.z + reach);
    for (int cell_z = z.cell_of(point.z - reach); cell_z <= last_z; ++cell_z) {
      const float dz = z.gap(cell_z, point.z, point.z);
      for (int cell_y = first_y; cell_y <= last_y; ++cell_y) {
        const float dy = y.gap(cell_y, point.y, point.y);
        const float left = reach * reach - dz * dz - dy * dy;
        if (left < 0) continue;
        const float dx = std::sqrt(left);
        const int row = (cell_z * y.cells + cell_y) * x.cells;
        visit(row + x.cell_of(point.x - dx), row + x.cell_of(point.x + dx) + 1);
      }
    }
  }
};

CellGrid make_cell_grid(const PairSpace& space, DeviceKind device);

}  // namespace scalelab::lj

#include "kernels/lj/cell_grid.hpp"

namespace scalelab::lj {
namespace {

double cells_along(double extent, double edge) { return std::max(1.0, std::floor(extent / edge)); }

CellAxis make_cell_axis(double extent, double edge) {
  const double cells = cells_along(extent, edge);
  return {static_cast<float>(-extent / 2), static_cast<float>(extent / cells),
          static_cast<float>(cells / extent), static_cast<int>(cells)};
}

}  // namespace

CellGrid make_cell_grid(const PairSpace& space, DeviceKind device) {
  // A CPU wants runs that fill its vectors. A GPU tries atoms one by one, and thin rows hold fewer in vain.
  double row_width = space.reach / (device == DeviceKind::gpu ? 2 : 1);
  double length = space.reach / (device == DeviceKind::gpu ? 4 : 8);

  // A thin gas gets larger cells, or it would be all cells and no atoms.
  const double most_cells = std::clamp(4 * space.expected_slots(), 0x1p15, 0x1p30);
  const auto [x, y, z] = space.extent;
  while (cells_along(x, length) * cells_along(y, row_width) * cells_along(z, row_width) > most_cells) {
    length *= 1.25;
    row_width = std::max(row_width, length);
  }
  return {make_cell_axis(x, length), make_cell_axis(y, row_width), make_cell_axis(z, row_width)};
}

}  // namespace scalelab::lj

#include "kernels/lj/cell_grid.hpp"

namespace scalelab::lj {
namespace {

/// Equal cells on both sides of the origin. They are counted in floating point, which cannot overflow.
struct AxisDivision {
  double cells;
  double edge;

  CellAxis axis() const {
    return {static_cast<float>(-cells * edge / 2), static_cast<float>(edge), static_cast<float>(1 / edge),
            static_cast<int>(cells)};
  }
};

AxisDivision divide_evenly(double extent, double shortest_edge) {
  const double cells = std::max(1.0, std::floor(extent / shortest_edge));
  return {cells, extent / cells};
}

/// No cell straddles a face of the block. A row that did would hold only a few own atoms, far apart, and
/// their clusters would have lists several times as long as the others.
AxisDivision divide_at_faces(double extent, double reach, double shortest_edge) {
  const AxisDivision block = divide_evenly(std::max(extent - 2 * reach, shortest_edge), shortest_edge);
  return {block.cells + 2 * std::ceil(reach / block.edge), block.edge};
}

}  // namespace

CellGrid make_cell_grid(const PairSpace& space, DeviceKind device) {
  // A CPU wants runs that fill its vectors. A GPU joins the runs, and thin rows hold fewer atoms in vain.
  const bool on_gpu = device == DeviceKind::gpu;
  double row_width = space.reach / (on_gpu ? 2 : 1);
  double length = space.reach / (on_gpu ? 4 : 8);
  const auto divide = [&](double extent, double edge) {
    return on_gpu ? divide_at_faces(extent, space.reach, edge) : divide_evenly(extent, edge);
  };

  // A thin gas gets larger cells, or it would be all cells and no atoms.
  const double most_cells = std::clamp(4 * space.expected_slots(), 0x1p15, 0x1p30);
  const auto [x, y, z] = space.extent;
  while (divide(x, length).cells * divide(y, row_width).cells * divide(z, row_width).cells > most_cells) {
    length *= 1.25;
    row_width = std::max(row_width, length);
  }
  return {divide(x, length).axis(), divide(y, row_width).axis(), divide(z, row_width).axis()};
}

}  // namespace scalelab::lj

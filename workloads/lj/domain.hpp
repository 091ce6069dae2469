#pragma once

#include "decomposition/halo_plan.hpp"
#include "kernels/lj/cell_grid.hpp"
#include "workloads/lj/setup.hpp"

namespace scalelab::lj {

inline Vec3<double> to_vec3(const std::array<double, 3>& values) { return {values[0], values[1], values[2]}; }

/// The box, cut into one block for each rank. A *box point* is measured from the box's low corner; ranks
/// measure their atoms from the centres of their blocks, so periodicity is just another shift between blocks.
class Domain {
 public:
  Domain(const Setup& setup, int ranks);

  const CartesianGrid& grid() const { return grid_; }
  const Lengths& block() const { return block_; }
  /// How far beyond its block a rank has ghosts. Atoms deeper than this inside it have none as neighbours.
  double halo_width() const { return halo_width_; }
  const PairSpace& pair_space() const { return pair_space_; }

  /// The periodic image of a box point that lies in the box.
  Vec3<double> wrap(Vec3<double> point) const;
  int owner(Vec3<double> wrapped) const;
  Vec3<double> centre(int rank) const;

  HaloPlan halo_plan(int rank) const { return {grid_, rank, halo_depth(block_, halo_width_)}; }

  /// The block that lies `offset` blocks away, grown by `margin` on every side.
  template <class Real>
  Region<Real> region(GridPoint offset, double margin) const {
    const Vec3<double> grown{margin, margin, margin};
    return {(at_blocks(offset, -0.5) - grown).as<Real>(), (at_blocks(offset, 0.5) + grown).as<Real>()};
  }
  template <class Real>
  Route<Real> route(GridPoint offset, double margin) const {
    return {region<Real>(offset, margin), (at_blocks(offset, 0) * -1).as<Real>()};
  }

 private:
  Vec3<double> at_blocks(GridPoint point, double further) const;

  Lengths box_;
  CartesianGrid grid_;
  Lengths block_;
  double halo_width_;
  PairSpace pair_space_;
};

}  // namespace scalelab::lj

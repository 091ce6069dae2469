#include "workloads/lj/domain.hpp"

namespace scalelab::lj {
namespace {

/// More than f32 can move a distance by, as an atom is shifted to another block, anchored and binned.
double rounding_margin(const Setup& setup, const Lengths& block) {
  return 16 * unit_roundoff<float> * (std::ranges::max(block) + setup.cutoff + setup.skin);
}

}  // namespace

Domain::Domain(const Setup& setup, int ranks)
    : box_(setup.box.lengths),
      grid_(least_surface_grid(ranks, box_)),
      block_(grid_.block_of(box_)),
      halo_width_(setup.cutoff + setup.skin + 2 * rounding_margin(setup, block_)),
      pair_space_{.extent = to_vec3(block_) + Vec3<double>{2, 2, 2} * halo_width_,
                  .density = setup.density(),
                  .cutoff = setup.cutoff,
                  .reach = setup.cutoff + setup.skin + rounding_margin(setup, block_)} {}

Vec3<double> Domain::wrap(Vec3<double> point) const {
  const auto along = [&](int axis, double coordinate) {
    if (coordinate >= 0 && coordinate < box_[axis]) return coordinate;
    const double rest = std::fmod(coordinate, box_[axis]);
    const double wrapped = rest < 0 ? rest + box_[axis] : rest;
    return wrapped == box_[axis] ? 0 : wrapped;
  };
  return {along(0, point.x), along(1, point.y), along(2, point.z)};
}

int Domain::owner(Vec3<double> wrapped) const {
  const auto along = [&](int axis, double coordinate) {
    return std::min(static_cast<int>(coordinate / block_[axis]), grid_.shape[axis] - 1);
  };
  return grid_.rank_at({along(0, wrapped.x), along(1, wrapped.y), along(2, wrapped.z)});
}

Vec3<double> Domain::centre(int rank) const { return at_blocks(grid_.point_of(rank), 0.5); }

Vec3<double> Domain::at_blocks(GridPoint point, double further) const {
  return {(point[0] + further) * block_[0], (point[1] + further) * block_[1],
          (point[2] + further) * block_[2]};
}

}  // namespace scalelab::lj

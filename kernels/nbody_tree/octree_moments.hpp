#pragma once

#include <cmath>
#include <functional>

#include "core/precision.hpp"
#include "kernels/nbody_tree/cells.hpp"

// Giving the cells their moments and their reaches, on either device. `Team` and `Lanes` are described in
// tree_kernels.hpp.

namespace scalelab::nbody {

/// One thread does all of a cell.
struct OneLane {
  static constexpr int count = 1;
  static constexpr int index() { return 0; }

  template <class T, class Join>
  static constexpr T reduce(T value, Join /*join*/) {
    return value;
  }
};

/// A cell's moments come from those of its parts, which are its children or its bodies, in float64.
template <class Real>
struct CellMoments {
  const PointMass<Real>* bodies;
  Cell<Real>* cells;
  Extent<Real>* extents;

  template <class Lanes>
  constexpr void weigh(Index index, const Lanes& lanes) const {
    Cell<Real> cell{{}, cells[index].first, cells[index].count, cells[index].is_leaf};
    const Box<Real> box = find_centre(cell, lanes);
    find_quadrupole(cell, lanes);
    if (lanes.index() != 0) return;
    cells[index].pole = cell.pole;
    extents[index].box = box;
  }

 private:
  struct Part {
    Multipole<Real> pole;
    Box<Real> box;
  };

  constexpr Part part_of(const Cell<Real>& cell, int k) const {
    const int i = cell.first + k;
    if (!cell.is_leaf) return {cells[i].pole, extents[i].box};
    return {{bodies[i].position, bodies[i].mass, {}, 0, 0}, {bodies[i].position, bodies[i].position}};
  }

  /// Sets the mass and the centre, and returns the box.
  template <class Lanes>
  constexpr Box<Real> find_centre(Cell<Real>& cell, const Lanes& lanes) const {
    // Offsets from one of the parts keep their digits far from the origin.
    const Vector3<double> origin = part_of(cell, 0).pole.centre.template as<double>();
    Box<Real> box;
    double mass = 0;
    Vector3<double> moment{};
    for (int k = lanes.index(); k < cell.count; k += Lanes::count) {
      const Part part = part_of(cell, k);
      box.add(part.box);
      mass += part.pole.mass;
      moment += part.pole.mass * (part.pole.centre.template as<double>() - origin);
    }
    box = lanes.reduce(box, JoinBoxes());
    mass = lanes.reduce(mass, std::plus());
    moment = lanes.reduce(moment, std::plus());
    const Vector3<double> offset{moment.x / mass, moment.y / mass, moment.z / mass};
    cell.pole.centre = mass > 0 ? (origin + offset).template as<Real>() : Real{0.5} * (box.low + box.high);
    cell.pole.mass = static_cast<Real>(mass);
    return box;
  }

  template <class Lanes>
  constexpr void find_quadrupole(Cell<Real>& cell, const Lanes& lanes) const {
    Symmetric<double> sum{};
    for (int k = lanes.index(); k < cell.count; k += Lanes::count) {
      const Part part = part_of(cell, k);
      const Vector3<double> r =
          part.pole.centre.template as<double>() - cell.pole.centre.template as<double>();
      const double share = cell.pole.mass > 0 ? part.pole.mass / static_cast<double>(cell.pole.mass) : 0;
      const Symmetric<Real> q = part.pole.quadrupole;
      sum = {sum.xx + share * (q.xx + 3 * r.x * r.x), sum.xy + share * (q.xy + 3 * r.x * r.y),
             sum.xz + share * (q.xz + 3 * r.x * r.z), sum.yy + share * (q.yy + 3 * r.y * r.y),
             sum.yz + share * (q.yz + 3 * r.y * r.z), sum.zz + share * (q.zz + 3 * r.z * r.z)};
    }
    const auto total = [&](double mine) { return lanes.reduce(mine, std::plus()); };
    sum = {total(sum.xx), total(sum.xy), total(sum.xz), total(sum.yy), total(sum.yz), total(sum.zz)};
    const auto real = [](double value) { return static_cast<Real>(value); };
    cell.pole.quadrupole = {real(sum.xx), real(sum.xy), real(sum.xz),
                            real(sum.yy), real(sum.yz), real(sum.zz)};
    cell.pole.half_trace = real((sum.xx + sum.yy + sum.zz) / 2);
  }
};

/// No cell counts as more than so many times its radius. The bound keeps a clump whose own accelerations are
/// far above the typical one from summing all pairs.
inline constexpr double most_radius_growth = 2;

/// The reach of a cell that has `radius`, and counts as if it had `counted_radius`.
template <class Real>
constexpr Real reach_squared(Vector3<Real> its_centre, double radius, double counted_radius, double theta) {
  const Vector3<double> centre = its_centre.template as<double>();
  // A rounded centre leaves a dipole, which must count no more than the terms left out.
  const double rounding = std::min(radius, 4 * unit_roundoff<Real> * std::sqrt(dot(centre, centre)));
  const double reach = std::max(counted_radius / theta, rounding / (theta * theta * theta));
  // The margin outweighs the rounding of a distance, so that no body is far from a cell that holds it.
  const double square = reach * reach * 1.0001;
  return theta > 0 && square < std::numeric_limits<Real>::max() ? static_cast<Real>(square)
                                                                : std::numeric_limits<Real>::infinity();
}

/// Does nothing to a tree that did not fit in `room` cells.
template <class Real, TreeShape shape>
struct WeighCells {
  CellMoments<Real> tree;
  const Levels* levels;
  Index room;
  Piece piece;
  Opening opening;

  template <class Team>
  constexpr void operator()(Team& team) const {
    if (levels->cells() > room) return;
    for (int depth = levels->count - 1; depth >= 0; --depth) {
      const Range level = (*levels)[depth];
      team.share_each(level.size(), [&](Index k, const auto& lanes) { tree.weigh(level.begin + k, lanes); });
    }
    // No cell needs another's reach, so this slower part does not hold up each level.
    const Index bodies = tree.extents[0].bodies.end;
    team.share_each(levels->cells(), [&](Index index, const auto& lanes) {
      Multipole<Real>& pole = tree.cells[index].pole;
      const Extent<Real>& extent = tree.extents[index];
      const double radius = radius_of(extent, pole.centre.template as<double>(), lanes);
      if (lanes.index() != 0) return;
      const double by_error = radius_by_error(pole, caution_for(extent.bodies, bodies));
      const double counted = std::max(radius, std::min(most_radius_growth * radius, by_error));
      pole.reach_squared = reach_squared(pole.centre, radius, counted, opening.theta);
    });
  }

 private:
  /// The radius of a sphere round `centre` that holds all the bodies.
  template <class Lanes>
  constexpr double radius_of(const Extent<Real>& extent, Vector3<double> centre, const Lanes& lanes) const {
    // So many bodies leave little room in the corners of their box.
    if (extent.bodies.size() > 512) return std::sqrt(extent.box.farthest_squared(centre));
    double square = 0;
    for (Index i = extent.bodies.begin + lanes.index(); i < extent.bodies.end; i += Lanes::count) {
      const Vector3<double> r = tree.bodies[i].position.template as<double>() - centre;
      square = std::max(square, dot(r, r));
    }
    return std::sqrt(lanes.reduce(square, [](double a, double b) { return std::max(a, b); }));
  }

  constexpr double caution_for(Range members, Index bodies) const {
    if ((piece.is_cut_before && members.begin == 0) || (piece.is_cut_after && members.end == bodies))
      return shape.caution.at_cut;
    return piece.is_cut() ? shape.caution.piece : shape.caution.whole;
  }

  /// At a distance d, the first term left out is about m w^3 / d^5, with w the root mean square radius. At
  /// this radius over theta, that is theta^5 / caution of the typical acceleration.
  constexpr double radius_by_error(const Multipole<Real>& pole, double caution) const {
    const double width = std::sqrt(pole.half_trace / 1.5);
    return std::pow(caution * (pole.mass / opening.typical_acceleration) * width * width * width, 0.2);
  }
};

}  // namespace scalelab::nbody

#pragma once

#include "kernels/nbody/gravity.hpp"
#include "kernels/nbody_tree/hilbert.hpp"

// A tree is an array of cells, level by level from the root, over bodies in the order of the curve. The
// bodies of a leaf are also a group: they walk the trees together.

namespace scalelab::nbody {

/// One for each lane of a warp.
inline constexpr int largest_leaf = 32;
inline constexpr int most_children = 8;
/// Bodies with one key are split eight ways by their index, and a tree has fewer than 2^31.
inline constexpr int most_tree_levels = key_levels + 10;
/// No walk adds up more terms than this in the working precision before it goes on in float64. The limit of
/// the check rests on it.
inline constexpr int longest_tree_sum = 128;

template <class Real>
struct Symmetric {
  Real xx;
  Real xy;
  Real xz;
  Real yy;
  Real yz;
  Real zz;

  constexpr Vector3<Real> times(Vector3<Real> v) const {
    return {xx * v.x + xy * v.y + xz * v.z, xy * v.x + yy * v.y + yz * v.z, xz * v.x + yz * v.y + zz * v.z};
  }
};

/// With d from a body to `centre`, s the softened length of d, and e = d / s^2, the body feels
///   the potential     -mass / s   (1 + (e.Qe) / 2 - half_trace / (3 s^2)),
///   the acceleration   mass / s^3 ((1 + 5 (e.Qe) / 2 - half_trace / s^2) d - Qe).
template <class Real>
struct alignas(16) Multipole {
  Vector3<Real> centre;
  Real mass;
  /// Q: three times the second moments over the mass, which keeps it in range. Softening needs its trace.
  Symmetric<Real> quadrupole;
  Real half_trace;
  /// Within this distance of the centre, the cell must be opened.
  Real reach_squared;
};

template <class Real>
struct Cell {
  Multipole<Real> pole;
  /// Its children, or the bodies of a leaf, counted from the start of its own tree.
  int first;
  int count;
  bool is_leaf;

  constexpr bool is_far_from(const Box<Real>& group) const {
    return group.distance_squared(pole.centre) > pole.reach_squared;
  }
};

/// What only the owner of a cell needs to know.
template <class Real>
struct Extent {
  Range bodies;
  Box<Real> box;
  /// No body is farther from the centre.
  double radius;
};

/// Cells and bodies: the size of a tree, or where it starts among others.
struct TreeSize {
  Index cells = 0;
  Index bodies = 0;
};

/// Trees that lie one after another in device memory. None is empty.
template <class Real>
struct Forest {
  View<const Cell<Real>> cells;
  View<const PointMass<Real>> bodies;
  View<const TreeSize> starts;
};

/// A walk's arrays. It adds to `accelerations` and `interactions`, or, if it has them, to `potentials` alone.
template <class Real>
struct Walk {
  /// The tree whose leaves walk.
  const Cell<Real>* own_cells;
  const Extent<Real>* own_extents;
  const PointMass<Real>* own_bodies;

  const Cell<Real>* cells;
  const PointMass<Real>* bodies;
  const TreeSize* starts;
  Index trees;

  Real softening_squared;
  Acceleration* accelerations = nullptr;
  Index* interactions = nullptr;
  Potentials* potentials = nullptr;

  /// For the potential, `sum.x` is that of mass over distance.
  constexpr void add_to(Index body, Vector3<double> sum, Index terms) const {
    if (potentials != nullptr) {
      // Both bodies of a pair meet it.
      potentials[body].first += sum.x / 2;
    } else {
      accelerations[body] += sum;
      interactions[body] += terms;
    }
  }
};

}  // namespace scalelab::nbody

#pragma once

#include "core/device.hpp"
#include "kernels/nbody_tree/curve_order.hpp"

// A tree is an array of cells, level by level from the root, over bodies in the order of the curve. A *leaf*
// is a cell without children. A *group* is a leaf or a small cell above some, whose bodies walk a tree
// together.

namespace scalelab::nbody {

inline constexpr int octants = 8;
/// Each level takes at least a bit of the keys. Bodies with one key are halved by their index, and a tree has
/// fewer than 2^31.
inline constexpr int most_levels = key_bits + 31;
/// The top tree halves the ranks, of which there are fewer than 2^31.
inline constexpr int most_top_levels = 31;

/// A rank's piece of the curve. A *cut* is an end at which another rank's piece begins.
struct Piece {
  Index bodies_of_all_ranks;
  bool is_cut_before = false;
  bool is_cut_after = false;

  constexpr bool is_cut() const { return is_cut_before || is_cut_after; }
};

/// How soon a heavy cell is opened: see `radius_by_error`.
struct Caution {
  /// Where one rank has all bodies.
  double whole;
  /// In a piece of the curve, and in those of its cells that a cut has left lopsided.
  double piece;
  double at_cut;
};

/// How a device likes its tree.
struct TreeShape {
  /// A cell with more than this share of all ranks' bodies is cut into octants, and any other is halved. So
  /// the ranks' trees are pieces of the one that a single rank would have.
  double largest_halved_share;
  /// The most bodies of a leaf, and of a group.
  int largest_leaf;
  int largest_group;
  /// It keeps both shapes' force errors alike.
  Caution caution;
  /// A Plummer sphere has this many, within a few percent.
  double cells_per_body;

  constexpr int most_children() const { return largest_halved_share < 1 ? octants : 2; }
};

/// The finer the steps between cells, the fewer a body meets. Large groups share the cost of finding them.
inline constexpr TreeShape cpu_tree{1, 8, 64, {100, 100, 100}, 0.36};
/// Each level costs a GPU a barrier, so the top of its tree takes large steps. Those give it cubes, whose
/// symmetry makes errors small, and which a cut spoils.
inline constexpr TreeShape gpu_tree{1.0 / 256, 16, 64, {140, 175, 1400}, 0.18};

constexpr TreeShape tree_shape(DeviceKind device) { return device == DeviceKind::gpu ? gpu_tree : cpu_tree; }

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
  /// Its children, or the bodies of a leaf, counted from the start of its tree.
  int first;
  int count;
  bool is_leaf;
  bool is_group;

  constexpr bool is_far_from(const Box<Real>& group) const {
    return group.distance_squared(pole.centre) > pole.reach_squared;
  }
};

/// What only the owner of a cell needs to know.
template <class Real>
struct Extent {
  Range bodies;
  Box<Real> box;
};

/// Level l of a tree has the cells from starts[l] up to starts[l + 1].
struct Levels {
  int count;
  int starts[most_levels + 1];

  constexpr Range operator[](int level) const { return {starts[level], starts[level + 1]}; }
  constexpr Index cells() const { return starts[count]; }
};

/// When a cell may act as a whole.
struct Opening {
  /// The most that its radius may be, over its distance.
  double theta;
  /// A cell whose error would be large beside this acceleration of the bodies is opened sooner.
  double typical_acceleration;
};

/// Cells and bodies: the size of a tree, or where it starts among others.
struct TreeSize {
  Index cells = 0;
  Index bodies = 0;

  friend constexpr TreeSize operator+(TreeSize a, TreeSize b) {
    return {a.cells + b.cells, a.bodies + b.bodies};
  }
  friend constexpr TreeSize operator-(TreeSize a, TreeSize b) {
    return {a.cells - b.cells, a.bodies - b.bodies};
  }
};

/// A tree in device memory, whose root is the first cell.
template <class Real>
struct TreeArrays {
  const Cell<Real>* cells = nullptr;
  const PointMass<Real>* bodies = nullptr;
};

/// A walk's arrays. It adds to `accelerations` and `interactions`, or, if it has them, to `potentials` alone.
template <class Real>
struct Walk {
  /// The tree whose groups walk.
  const Cell<Real>* own_cells;
  const Extent<Real>* own_extents;
  const PointMass<Real>* own_bodies;

  /// The tree that they walk through, which may be the same.
  const Cell<Real>* cells;
  const PointMass<Real>* bodies;

  Real softening_squared;
  Acceleration* accelerations = nullptr;
  Interactions* interactions = nullptr;
  double* potentials = nullptr;

  /// A walk for potentials passes its sum of mass over distance as `sum.x`. `add` adds to a number in memory.
  template <class Add>
  constexpr void add_to(Index body, Vector3<double> sum, Interactions terms, Add add) const {
    // Both bodies of a pair meet it.
    if (potentials != nullptr) return add(potentials[body], sum.x / 2);
    add(accelerations[body].x, sum.x);
    add(accelerations[body].y, sum.y);
    add(accelerations[body].z, sum.z);
    add(interactions[body], terms);
  }
};

/// For a walk that has the bodies to itself.
struct AddPlainly {
  template <class T>
  constexpr void operator()(T& total, T term) const {
    total += term;
  }
};

}  // namespace scalelab::nbody

#pragma once

#include <cstdint>

#include "core/view.hpp"

// Plain data that host and GPU code share. CUDA may call whatever is constexpr.

namespace scalelab::lj {

template <class Real>
struct Vec3 {
  Real x;
  Real y;
  Real z;

  template <class To>
  constexpr Vec3<To> as() const {
    return {static_cast<To>(x), static_cast<To>(y), static_cast<To>(z)};
  }
  constexpr Real squared() const { return x * x + y * y + z * z; }
  constexpr Vec3 operator+(const Vec3& other) const { return {x + other.x, y + other.y, z + other.z}; }
  constexpr Vec3 operator-(const Vec3& other) const { return {x - other.x, y - other.y, z - other.z}; }
  constexpr Vec3 operator*(Real factor) const { return {x * factor, y * factor, z * factor}; }
};

/// A position is measured from the centre of the rank's block, so that f32 loses no digits as ranks are
/// added. It is padded, so that a neighbour is fetched by aligned 16-byte loads.
template <class Real>
struct alignas(4 * sizeof(Real)) Position {
  Vec3<Real> at;
  Real padding;
};

/// Where a rank keeps an atom or a ghost. Its 32 bits halve the lists, which are most of the memory.
using Slot = std::uint32_t;
inline constexpr Index most_slots = 2'000'000'000;

/// An atom as it enters a rank. Its id is its place in the input.
template <class Real>
struct Atom {
  Vec3<Real> position;
  Vec3<Real> velocity;
  Index id;
};

/// Atoms as a rank keeps them.
template <class Real>
struct AtomViews {
  View<Position<Real>> positions;
  View<Vec3<Real>> velocities;
  View<Index> ids;

  Index size() const { return ids.size(); }
  AtomViews slice(Range range) const {
    return {positions.slice(range), velocities.slice(range), ids.slice(range)};
  }
};

/// A box that is half open, so that regions with common faces share no point.
template <class Real>
struct Region {
  Vec3<Real> low;
  Vec3<Real> high;

  constexpr bool contains(const Vec3<Real>& point) const {
    return low.x <= point.x && point.x < high.x && low.y <= point.y && point.y < high.y && low.z <= point.z &&
           point.z < high.z;
  }
};

/// The atoms in `region` go to another block, in whose frame they lie at their position plus `shift`.
template <class Real>
struct Route {
  Region<Real> region;
  Vec3<Real> shift;
};

/// The routes that lead out of a block.
template <class Real>
struct Routing {
  View<const Route<Real>> routes;
  /// No route's region reaches into this one, so most atoms are done with after one test.
  Region<Real> core;
};

/// An atom that takes a route.
struct Pick {
  Slot slot;
  std::uint32_t route;
};

struct SortedAtoms {
  Index all = 0;
  Index interior = 0;
};

/// A GPU keeps one list for each *cluster* of this many consecutive atoms.
inline constexpr int cluster_atoms = 4;

/// One step of leapfrog: velocities gain `kick` times the acceleration, and then carry the atoms for `dt`.
struct Leap {
  double kick = 0;
  double dt = 0;
  /// An atom that moves further than this at once has blown up.
  double longest_step = 0;
  /// Whether the motion is the larger of this drift's and the last one's.
  bool keeps_motion = false;
};

/// What a drift writes. None of it may overlap what the drift reads.
template <class Real>
struct DriftOutput {
  View<Position<Real>> slots;
  View<Vec3<Real>> velocities;
  /// The new positions of the atoms that are other blocks' ghosts, each shifted along its route.
  View<Position<Real>> packed_ghosts;
};

}  // namespace scalelab::lj

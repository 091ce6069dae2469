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

/// Measured from the centre of the rank's block, so that f32 loses no digits as ranks are added. Padded, so
/// that a neighbour is fetched by aligned 16-byte loads.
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

/// Half open, so that regions with common faces share no point.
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

/// An atom that takes a route.
struct Pick {
  Slot slot;
  std::uint32_t route;
};

struct SortedAtoms {
  Index all = 0;
  Index interior = 0;
};

/// What a drift did, from harmless to fatal.
enum class Motion { within_skin, beyond_skin, blown_up };

struct Stepping {
  double dt = 0;
  /// The lists hold until an atom is further than this from where they were built.
  double half_skin = 0;
  /// An atom that moves further than this in one step has blown up.
  double longest_step = 0;
};

}  // namespace scalelab::lj

#pragma once

#include "core/view.hpp"

namespace scalelab::nbody {

template <class Real>
struct Vector3 {
  Real x;
  Real y;
  Real z;

  template <class Other>
  constexpr Vector3<Other> as() const {
    return {static_cast<Other>(x), static_cast<Other>(y), static_cast<Other>(z)};
  }
  constexpr Vector3& operator+=(Vector3 other) { return *this = *this + other; }
  friend constexpr Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend constexpr Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend constexpr Vector3 operator*(Real factor, Vector3 a) {
    return {factor * a.x, factor * a.y, factor * a.z};
  }
  friend constexpr Real dot(Vector3 a, Vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
};

/// All that gravity needs of a body; aligned so that a GPU fetches it in 16-byte loads.
template <class Real>
struct alignas(16) PointMass {
  Vector3<Real> position;
  Real mass;
};

/// In float64 whatever the precision, so that the error of a sum does not grow with the number of bodies.
using Acceleration = Vector3<double>;

/// Some bodies at one moment, in device memory.
template <class Real>
struct StateView {
  View<PointMass<Real>> bodies;
  View<Vector3<Real>> velocities;
  View<Acceleration> accelerations;
};

}  // namespace scalelab::nbody

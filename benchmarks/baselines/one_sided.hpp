#pragma once

#include <functional>

#include "core/device.hpp"
#include "kernels/nbody/bodies.hpp"

// The usual way to sum gravity: each body goes through all bodies, so each pair is evaluated twice. A body
// meets itself too, which needs a softening.

namespace scalelab::benchmark {

template <class Real>
struct OneSidedSum {
  View<const nbody::PointMass<Real>> bodies;
  View<nbody::Vector3<Real>> accelerations;
  Real softening_squared;
};

// Each returns the call that computes the accelerations.

/// A plain loop with OpenMP, which the compiler vectorises for the CPU at hand.
template <class Real>
std::function<void()> one_sided_loop(OneSidedSum<Real> sum);
/// A thread for each body, and tiles of bodies in shared memory.
template <class Real>
std::function<void()> one_sided_tiles(Device& device, OneSidedSum<Real> sum);

}  // namespace scalelab::benchmark

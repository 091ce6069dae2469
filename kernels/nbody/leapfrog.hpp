#pragma once

#include <memory>

#include "core/device.hpp"
#include "kernels/nbody/bodies.hpp"

namespace scalelab::nbody {

/// The parts of a kick-drift-kick step on either side of its one force evaluation.
template <class Real>
class Leapfrog {
 public:
  virtual ~Leapfrog() = default;
  /// Writes the bodies after half a kick and a drift to `to`, with accelerations of zero for the forces to
  /// add to. `to` may be `from`.
  virtual void kick_and_drift(StateView<Real> from, StateView<Real> to) = 0;
  /// The other half of the kick, once `state` has its accelerations.
  virtual void kick(StateView<Real> state) = 0;
};

template <class Real>
std::unique_ptr<Leapfrog<Real>> make_cpu_leapfrog(double dt);
template <class Real>
std::unique_ptr<Leapfrog<Real>> make_gpu_leapfrog(Device& device, double dt);

template <class Real>
std::unique_ptr<Leapfrog<Real>> make_leapfrog(Device& device, double dt) {
  return device.kind() == DeviceKind::gpu ? make_gpu_leapfrog<Real>(device, dt) : make_cpu_leapfrog<Real>(dt);
}

}  // namespace scalelab::nbody

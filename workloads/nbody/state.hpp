#pragma once

#include <span>

#include "core/buffer.hpp"
#include "core/files.hpp"
#include "core/group.hpp"
#include "formats/bodies_file.hpp"
#include "kernels/nbody/bodies.hpp"

// A rank's bodies at one moment: where they come from, and where they go.

namespace scalelab::nbody {

/// What a gravity workload is asked to do.
struct Setup {
  Index bodies = 0;
  double softening = 0;
  double dt = 0;
  Index seed = 0;
  /// Empty for a Plummer sphere.
  Path input;
};

template <class Real>
struct HostState {
  std::span<const PointMass<Real>> bodies;
  std::span<const Vector3<Real>> velocities;
  std::span<const Acceleration> accelerations;

  Index size() const { return std::ssize(bodies); }
};

template <class Real>
struct State {
  static constexpr Index bytes_per_body =
      bytes_of<PointMass<Real>> + bytes_of<Vector3<Real>> + bytes_of<Acceleration>;

  MirroredBuffer<PointMass<Real>> bodies;
  MirroredBuffer<Vector3<Real>> velocities;
  MirroredBuffer<Acceleration> accelerations;

  State() = default;
  State(Device& device, Index size)
      : bodies(device, size), velocities(device, size), accelerations(device, size) {}

  StateView<Real> view() { return {bodies.view(), velocities.view(), accelerations.view()}; }
  HostState<Real> host() const { return {bodies.host(), velocities.host(), accelerations.host()}; }

  void upload() {
    bodies.upload();
    velocities.upload();
    accelerations.upload();
  }
  void download() {
    bodies.download();
    velocities.download();
    accelerations.download();
  }
};

/// Beyond this length, the inverse cube of a distance could underflow.
template <class Real>
inline constexpr double longest_length = sizeof(Real) == 4 ? 1e12 : 1e100;

/// The plain host memory that loading a state takes.
inline constexpr Index loading_bytes_per_body = bytes_of<BodyRow>;

/// Reads or generates the bodies `mine` on the host side, with accelerations of zero.
template <class Real>
State<Real> load_state(Device& device, const Setup& setup, Range mine);

/// Collective. If any acceleration is not finite, throws an input error that names the two bodies at fault.
template <class Real>
void refuse_collisions(Group& world, const Setup& setup, Range mine, HostState<Real> state);

/// Collective. Writes the N x 10 array of mass, position, velocity and acceleration.
template <class Real>
void write_state(Group& world, const Path& path, Index bodies, Range mine, HostState<Real> state);

}  // namespace scalelab::nbody

#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/device.hpp"
#include "kernels/nbody/bodies.hpp"

// Newtonian gravity with G = 1 between pairs of bodies, at the softened distance s = sqrt(r^2 + softening^2).

namespace scalelab::nbody {

/// No kernel adds up more terms than this in the working precision before it goes on in float64. The
/// limit of the check rests on it.
inline constexpr int longest_partial_sum = 512;

/// Each of `rows` with each of `columns`. In a `triangle` both are the same bodies, and a row pairs with the
/// columns before it.
template <class Real>
struct Pairs {
  View<const PointMass<Real>> rows;
  View<const PointMass<Real>> columns;
  bool triangle = false;

  bool empty() const { return rows.empty() || columns.empty(); }
};

/// Sums over a body's partners of their mass over s, s^2 and s^3.
struct Potentials {
  double first = 0;
  double second = 0;
  double third = 0;

  constexpr Potentials& operator+=(const Potentials& other) {
    return *this = {first + other.first, second + other.second, third + other.third};
  }
};

/// One rank's pair sums. Their order is not fixed, so the last bits can differ from call to call. Two bodies
/// with s = 0 both get accelerations that are not finite.
template <class Real>
class Gravity {
 public:
  virtual ~Gravity() = default;

  /// Evaluates each pair once, and adds to the accelerations of both its bodies.
  virtual void add_forces(Pairs<Real> pairs, View<Acceleration> of_rows, View<Acceleration> of_columns) = 0;
  /// Adds each pair to its row alone. All arithmetic is float64, and apart from that of `add_forces`.
  virtual void add_potentials(Pairs<Real> pairs, View<Potentials> of_rows) = 0;
  /// to += from.
  virtual void accumulate(View<Acceleration> to, View<const Acceleration> from) = 0;
  virtual std::string name() const = 0;
};

/// Plain loops in float64 on host memory, against which the others are tested.
template <class Real>
std::unique_ptr<Gravity<Real>> make_reference_gravity(double softening);
/// The calling thread runs `between_tiles` every fraction of a millisecond.
template <class Real>
std::unique_ptr<Gravity<Real>> make_cpu_gravity(double softening, std::function<void()> between_tiles);
template <class Real>
std::unique_ptr<Gravity<Real>> make_gpu_gravity(Device& device, double softening);

template <class Real>
std::unique_ptr<Gravity<Real>> make_gravity(Device& device, double softening,
                                            std::function<void()> between_tiles) {
  return device.kind() == DeviceKind::gpu ? make_gpu_gravity<Real>(device, softening)
                                          : make_cpu_gravity<Real>(softening, std::move(between_tiles));
}

}  // namespace scalelab::nbody

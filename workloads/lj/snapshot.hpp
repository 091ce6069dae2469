#pragma once

#include <cmath>
#include <vector>

#include "kernels/lj/atoms.hpp"

namespace scalelab::lj {

/// A copy on the host of some of a rank's atoms.
template <class Real>
struct Snapshot {
  std::vector<Position<Real>> positions;
  /// These lack `owed_kick` times the acceleration; see Simulation.
  std::vector<Vec3<Real>> lagging_velocities;
  std::vector<Vec3<Real>> accelerations;
  std::vector<Index> ids;
  Real owed_kick = 0;

  Index size() const { return std::ssize(ids); }
  Vec3<double> position(Index i) const { return positions[i].at.template as<double>(); }
  Vec3<double> velocity(Index i) const {
    return (lagging_velocities[i] + accelerations[i] * owed_kick).template as<double>();
  }
  Vec3<double> acceleration(Index i) const { return accelerations[i].template as<double>(); }
};

/// An error, and the most that rounding can explain.
struct Deviation {
  double error = 0;
  double limit = 0;

  /// NaN is the worst of all.
  double severity() const { return error == 0 ? 0 : (error > 0 && limit >= 0 ? error / limit : HUGE_VAL); }
  void keep_worse(const Deviation& other) {
    if (other.severity() > severity()) *this = other;
  }
};

}  // namespace scalelab::lj

#pragma once

#include "core/communicator.hpp"
#include "core/phase_clock.hpp"
#include "kernels/nbody_tree/curve_order.hpp"
#include "workloads/nbody_tree/share.hpp"

namespace scalelab::nbody {

/// Keeps the bodies in the order of a Hilbert curve, and gives each rank a piece of it with the same work.
template <class Real>
class Domain {
 public:
  /// Times the phases "sort" and "migrate".
  Domain(Communicator& world, PhaseClock& clock);

  /// Collective. `moved` has new positions and velocities for the bodies of `before`, in the same order, and
  /// may lie in `after`. That gets this rank's bodies in order, with accelerations and work of zero.
  void arrange(Share<Real>& before, StateView<Real> moved, Share<Real>& after);

  View<const Place> places() const { return order_->places(); }
  /// How many bodies last left this rank.
  Index emigrants() const { return emigrants_; }

 private:
  Cube cube_of_all(View<const PointMass<Real>> bodies, const Cube& previous);
  std::vector<Key> first_keys_of_ranks(View<const Index> work);
  void migrate(View<const Index> work);

  Communicator& world_;
  PhaseClock& clock_;
  std::unique_ptr<CurveOrder<Real>> order_;
  Index emigrants_ = 0;
};

}  // namespace scalelab::nbody

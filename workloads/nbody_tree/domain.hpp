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

  /// Collective. Gives the bodies of `before` half a kick and a drift of `dt`. `after` gets this rank's
  /// bodies in order, with accelerations and work of zero.
  void advance(Share<Real>& before, double dt, Share<Real>& after);

  View<const Key> keys() const { return order_->keys(); }
  /// Frees the keys and all other buffers, which the next `advance` allocates again.
  void release_memory();
  /// How many bodies last left this rank.
  Index emigrants() const { return emigrants_; }

 private:
  std::vector<Survey<Real>> sort_and_survey(Share<Real>& share, double dt, const Cube& cube);
  void migrate(std::span<const Survey<Real>> surveys);

  Communicator& world_;
  PhaseClock& clock_;
  std::unique_ptr<CurveOrder<Real>> order_;
  Index emigrants_ = 0;
};

}  // namespace scalelab::nbody

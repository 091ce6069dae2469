#pragma once

#include "core/communicator.hpp"
#include "core/growing_buffer.hpp"
#include "core/phase_clock.hpp"
#include "kernels/nbody_tree/octree.hpp"
#include "workloads/nbody_tree/share.hpp"

namespace scalelab::nbody {

/// Collective. The geometric mean of the accelerations of some bodies, by direct sums. `bodies` are the rows
/// `mine` of the input, and every rank count picks the same rows.
template <class Real>
double typical_acceleration(Group& world, const Setup& setup, Range mine,
                            std::span<const PointMass<Real>> bodies);

/// Forces from a rank's own tree and from the locally essential parts of the others'.
template <class Real>
class TreeGravity {
 public:
  /// Times the phases "build", "moments", "exchange" and "walk".
  TreeGravity(Communicator& world, PhaseClock& clock, Opening opening, double softening);

  /// Collective. Adds to the accelerations and the work of `share`, whose bodies are at `places`.
  void add_forces(Share<Real>& share, View<const Place> places);
  /// Uses the bodies and the trees of the last `add_forces`.
  void add_potentials(View<double> potentials);

  Octree<Real>& tree() { return *tree_; }
  /// What this rank last sent to each rank.
  const std::vector<TreeSize>& sent() const { return sent_; }

 private:
  std::vector<Pending> start_exchange();
  Forest<Real> imported() const { return {cells_.view(), bodies_.view(), starts_.view()}; }

  Communicator& world_;
  PhaseClock& clock_;
  std::unique_ptr<Octree<Real>> tree_;
  std::vector<TreeSize> sent_;
  GrowingBuffer<Cell<Real>> cells_{world_.device()};
  GrowingBuffer<PointMass<Real>> bodies_{world_.device()};
  GrowingBuffer<TreeSize> starts_{world_.device()};
};

}  // namespace scalelab::nbody

#pragma once

#include "core/communicator.hpp"
#include "core/phase_clock.hpp"
#include "kernels/nbody_tree/octree.hpp"
#include "workloads/nbody_tree/share.hpp"

namespace scalelab::nbody {

/// Collective. The geometric mean of the accelerations of some bodies, by direct sums. `bodies` are the rows
/// `mine` of the input, and every rank count picks the same rows.
template <class Real>
double typical_acceleration(Group& world, const Setup& setup, Range mine,
                            std::span<const PointMass<Real>> bodies);

/// Forces from a rank's own tree, from the top tree, and from the locally essential parts of the others'
/// trees.
template <class Real>
class TreeGravity {
 public:
  /// Times the phases "build", "moments", "exchange" and "walk". If it `overlaps`, the walk has a head start.
  TreeGravity(Communicator& world, PhaseClock& clock, Index bodies, Opening opening, double softening,
              bool overlaps);

  /// Collective. Adds to the accelerations and the work of `share`, whose bodies have `keys`.
  void add_forces(Share<Real>& share, View<const Key> keys);
  /// Uses the bodies and the trees of the last `add_forces`.
  void add_potentials(View<double> potentials);

  Octree<Real>& tree() { return *tree_; }
  const TopTree<Real>& top() const { return top_; }
  /// What this rank last sent to each rank.
  const std::vector<TreeSize>& sent() const { return sent_; }

 private:
  Pending start_exchange(const Summary<Real>& mine);

  Communicator& world_;
  PhaseClock& clock_;
  Piece piece_;
  double theta_;
  bool overlaps_;
  std::unique_ptr<Octree<Real>> tree_;
  TopTree<Real> top_;
  std::vector<TreeSize> sent_;
};

}  // namespace scalelab::nbody

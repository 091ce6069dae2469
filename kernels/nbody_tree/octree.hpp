#pragma once

#include <string>

#include "kernels/nbody_tree/cells.hpp"

namespace scalelab::nbody {

/// The parts of a rank's tree that the other ranks need, in the order of the ranks.
template <class Real>
struct Exports {
  View<const Cell<Real>> cells;
  View<const PointMass<Real>> bodies;
  std::vector<TreeSize> sizes;
};

/// A rank's tree where the host can read it.
template <class Real>
struct HostTree {
  std::span<const Cell<Real>> cells;
  std::span<const Extent<Real>> extents;
};

/// The Barnes-Hut tree of one rank's bodies. The same bodies give the same bits, on any number of threads.
template <class Real>
class Octree {
 public:
  virtual ~Octree() = default;

  /// Makes the cells.
  virtual void divide(View<const Place> places) = 0;
  /// Gives them their moments. The bodies must stay in place for the calls below.
  virtual void weigh(View<const PointMass<Real>> bodies) = 0;

  /// A few boxes that hold every group, and little of the rest of the curve.
  virtual std::vector<Box<Real>> outline() = 0;
  /// Each outline gets the cells and bodies that a group inside it can reach, and an empty one nothing.
  virtual Exports<Real> export_to(const std::vector<std::vector<Box<Real>>>& outlines) = 0;

  virtual Forest<Real> own() const = 0;
  /// The result is valid until the tree changes.
  virtual HostTree<Real> on_host() = 0;

  /// Adds what `sources` do to each body, and how many cells and bodies it met.
  virtual void add_forces(Forest<Real> sources, View<Acceleration> accelerations,
                          View<Interactions> interactions) = 0;
  /// Adds half of the sum of mass over distance.
  virtual void add_potentials(Forest<Real> sources, View<double> potentials) = 0;
  virtual std::string name() const = 0;
};

}  // namespace scalelab::nbody

#pragma once

#include <string>

#include "kernels/nbody_tree/top_tree.hpp"

namespace scalelab::nbody {

/// Trees in device memory, as one message for each rank, in the order of the ranks.
template <class Byte>
struct TreeMessages {
  View<Byte> bytes;
  std::vector<Index> lengths;
};

/// The parts of a rank's tree that the other ranks need.
struct Exports {
  TreeMessages<const std::byte> messages;
  std::vector<TreeSize> sizes;
};

/// A rank's own tree, or the top tree with what the other ranks have sent.
enum class Sources { own, imported };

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

  /// Makes the cells. The keys must stay in place for `weigh`.
  virtual void divide(View<const Key> keys, Piece piece) = 0;
  /// Gives them their moments, and waits for the device. The bodies must stay in place for the calls below.
  virtual Summary<Real> weigh(View<const PointMass<Real>> bodies) = 0;

  /// Each rank gets the cells and bodies that a group inside its outline can reach, and nothing if that is
  /// null. Waits for the device.
  virtual Exports export_to(std::span<const Outline<Real>* const> outlines) = 0;
  /// Returns the room for the trees of these sizes, which must be filled before `graft`.
  virtual TreeMessages<std::byte> make_room(const TopTree<Real>& top, std::span<const TreeSize> arriving) = 0;
  /// Joins them to the top tree.
  virtual void graft() = 0;

  virtual Index cell_count() const = 0;
  /// The result is valid until the tree changes.
  virtual HostTree<Real> on_host() = 0;

  /// Lets a GPU begin the walk of its own tree, on the side. It leaves room for the exchange, and a wait for
  /// the device does not wait for it. The sums must be zero, and are complete once `add_forces` has been
  /// called for the own tree and then for the imported one.
  virtual void head_start(View<Acceleration> accelerations, View<Interactions> interactions) = 0;
  /// Adds what `sources` do to each body, and how many cells and bodies it met.
  virtual void add_forces(Sources sources, View<Acceleration> accelerations,
                          View<Interactions> interactions) = 0;
  /// Adds half of the sum of mass over distance.
  virtual void add_potentials(Sources sources, View<double> potentials) = 0;
  virtual std::string name() const = 0;
};

}  // namespace scalelab::nbody

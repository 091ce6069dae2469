#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/nbody_tree/hilbert.hpp"

namespace scalelab::nbody {

/// All that a body takes along to a new place, in its rank's arrays or in another's.
template <class Real>
struct Migrant {
  PointMass<Real> body;
  Vector3<Real> velocity;
  /// Its row in the input.
  Index id;
};

/// Bodies, and the half kick and drift that they are about to make. They make it on their way to their new
/// places, so no unsorted copy of them is ever stored.
template <class Real>
struct Departure {
  StateView<Real> state;
  View<const Index> ids;
  double dt;
};

/// How many cells and bodies a body met: its work.
using Interactions = std::uint32_t;

/// Some bodies that follow each other on the curve: the key of the middle one, and the work of all. A body
/// counts one more than its interactions, so bodies that have had none yet are cut by their number.
struct Stretch {
  Key key;
  Index work;
};

/// A cut misses by up to half a stretch, which is 0.4% of a rank's bodies.
inline constexpr int stretches_of_rank = 128;

/// What a rank tells all others of its bodies after their drift.
template <class Real>
struct Survey {
  Box<Real> box;
  /// They are in order and of about equal length. Those that no body is left for have no work.
  std::array<Stretch, stretches_of_rank> stretches{};
};

/// Puts a rank's bodies in the order of the curve. Calls come in the order of their declarations; those from
/// `count_before` to `sort_immigrants` are for trading bodies with other ranks.
template <class Real>
class CurveOrder {
 public:
  virtual ~CurveOrder() = default;

  /// Sorts the bodies by where they are after their drift. They must stay in place until `unpack`.
  virtual void sort(Departure<Real> departure, const Cube& cube) = 0;
  /// Waits for the device. `work` is in the order that `sort` was given; without it there are no stretches.
  virtual Survey<Real> survey(View<const Interactions> work) = 0;

  /// How many bodies come before each key. Waits for the device.
  virtual std::vector<Index> count_before(std::span<const Key> keys) = 0;
  /// Gives up the bodies before and after `staying`, and returns them in order.
  virtual View<const Migrant<Real>> pack_emigrants(Range staying) = 0;
  /// The room must be filled before `sort_immigrants`.
  virtual View<Migrant<Real>> make_room(Index arriving) = 0;
  virtual void sort_immigrants() = 0;

  /// How many bodies the rank now has.
  virtual Index size() const = 0;
  /// Writes the bodies in order, with accelerations and work of zero.
  virtual void unpack(StateView<Real> state, View<Index> ids, View<Interactions> work) = 0;
  /// The keys of the unpacked bodies.
  virtual View<const Key> keys() const = 0;
};

}  // namespace scalelab::nbody

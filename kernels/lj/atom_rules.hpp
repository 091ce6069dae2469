#pragma once

#include <limits>

#include "kernels/lj/cell_grid.hpp"

// What happens to one atom in each pass over all of them. The same code runs on the CPU and the GPU.

namespace scalelab::lj {

inline constexpr Index id_of_emigrant = -1;

template <class Real>
struct AtomPointers {
  Position<Real>* positions;
  Vec3<Real>* velocities;
  Index* ids;

  static AtomPointers of(AtomViews<Real> atoms) {
    return {atoms.positions.address(), atoms.velocities.address(), atoms.ids.address()};
  }
  constexpr Atom<Real> load(Index i) const { return {positions[i].at, velocities[i], ids[i]}; }
  constexpr void store(Index i, const Atom<Real>& atom) const {
    positions[i] = {atom.position, 0};
    velocities[i] = atom.velocity;
    ids[i] = atom.id;
  }
};

/// A Routing, and the positions that it is tried on.
template <class Real>
struct Router {
  const Position<Real>* positions;
  const Route<Real>* routes;
  int route_count;
  Region<Real> core;

  template <class Visit>
  constexpr void for_each_route_of(Index slot, const Visit& visit) const {
    const Vec3<Real> at = positions[slot].at;
    if (core.contains(at)) return;
    for (int route = 0; route < route_count; ++route) {
      if (routes[route].region.contains(at)) visit(static_cast<std::uint32_t>(route));
    }
  }
};

/// Moves an atom along its route, where all routes lead back to the same block.
template <class Real>
struct Wrap {
  Router<Real> router;
  Position<Real>* positions;

  constexpr void operator()(Index i) const {
    router.for_each_route_of(i, [&](std::uint32_t route) {
      positions[i] = {positions[i].at + router.routes[route].shift, 0};
    });
  }
};

template <class Real>
struct PackGhost {
  const Pick* picks;
  const Route<Real>* routes;
  const Position<Real>* positions;
  Position<Real>* packed;

  constexpr void put(Index i, const Vec3<Real>& at) const {
    packed[i] = {at + routes[picks[i].route].shift, 0};
  }
  constexpr void operator()(Index i) const { put(i, positions[picks[i].slot].at); }
};

template <class Real>
struct PackEmigrant {
  const Pick* picks;
  const Route<Real>* routes;
  AtomPointers<Real> atoms;
  Atom<Real>* packed;

  constexpr void operator()(Index i) const {
    const Atom<Real> atom = atoms.load(picks[i].slot);
    packed[i] = {atom.position + routes[picks[i].route].shift, atom.velocity, atom.id};
    atoms.ids[picks[i].slot] = id_of_emigrant;
  }
};

template <class Real>
struct Unpack {
  const Atom<Real>* packed;
  AtomPointers<Real> atoms;

  constexpr void operator()(Index i) const { atoms.store(i, packed[i]); }
};

/// The key puts interior atoms first, then the others, each kind along the grid's path; emigrants come last.
template <class Real>
struct StorageKey {
  AtomPointers<Real> atoms;
  Region<Real> interior;
  CellGrid grid;

  constexpr std::uint32_t operator()(Index i) const {
    if (atoms.ids[i] == id_of_emigrant) return 2 * grid.cells();
    const Vec3<Real> at = atoms.positions[i].at;
    return grid.place_on_path(at.template as<float>()) + (interior.contains(at) ? 0 : grid.cells());
  }
};

/// Reads both counts off the starts of the storage keys.
struct CountSorted {
  const Slot* starts;
  CellGrid grid;

  constexpr SortedAtoms operator()() const { return {starts[2 * grid.cells()], starts[grid.cells()]}; }
};

template <class Real>
struct Reorder {
  AtomPointers<Real> from;
  AtomPointers<Real> to;

  constexpr void operator()(Index place, Slot slot) const { to.store(place, from.load(slot)); }
};

/// The spare slot lies beyond any cutoff, and near enough for f32 to hold the square.
template <class Real>
constexpr Position<Real> far_away() {
  return {{Real{0x1p50}, 0, 0}, 0};
}

/// An atom's *anchor* is where it was, in f32, when the lists were built. Returns the anchor's cell.
template <class Real>
struct DropAnchor {
  Position<Real>* slots;
  Index spare;
  CellGrid grid;
  Vec3<float>* anchors;

  constexpr std::uint32_t operator()(Index i) const {
    if (i == 0) slots[spare] = far_away<Real>();
    const Vec3<float> anchor = slots[i].at.template as<float>();
    anchors[i] = {anchor.x, anchor.y, anchor.z};  // See DriftAtom.
    return grid.cell_of(anchor);
  }
};

template <class Real>
struct Leapfrog {
  const Position<Real>* positions;
  const Vec3<Real>* velocities;
  const Vec3<Real>* accelerations;
  Real kick;
  Real dt;

  constexpr Vec3<Real> next_velocity(Index i) const { return velocities[i] + accelerations[i] * kick; }
  constexpr Vec3<Real> next_position(Index i) const { return positions[i].at + next_velocity(i) * dt; }
};

/// Returns the square of the atom's distance from its anchor, or infinity if it has blown up.
template <class Real>
struct DriftAtom {
  Leapfrog<Real> leapfrog;
  const Vec3<float>* anchors;
  Real longest_step;
  Position<Real>* slots;
  Index spare;
  Vec3<Real>* velocities;

  constexpr float operator()(Index i) const {
    const Vec3<Real> velocity = leapfrog.next_velocity(i);
    const Vec3<Real> at = leapfrog.next_position(i);
    const Vec3<Real> moved = at - anchors[i].template as<Real>();
    // GCC would copy the whole through the stack, by a wide load that waits for all earlier stores.
    velocities[i] = {velocity.x, velocity.y, velocity.z};
    slots[i] = {at, 0};
    if (i == 0) slots[spare] = far_away<Real>();
    const bool is_sound = (velocity * leapfrog.dt).squared() <= longest_step * longest_step;  // No NaN is.
    return is_sound ? static_cast<float>(moved.squared()) : std::numeric_limits<float>::infinity();
  }
};

}  // namespace scalelab::lj

#pragma once

#include "kernels/lj/cell_grid.hpp"

// What happens to one atom in each pass over all of them. The same code runs on the CPU and the GPU.

namespace scalelab::lj {

inline constexpr Index id_of_leaver = -1;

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

template <class Real>
struct TakesRoute {
  const Position<Real>* positions;
  const Route<Real>* routes;

  constexpr bool operator()(Pick pick) const {
    return routes[pick.route].region.contains(positions[pick.slot].at);
  }
};

template <class Real>
struct PackGhost {
  const Pick* picks;
  const Route<Real>* routes;
  const Position<Real>* positions;
  Position<Real>* packed;

  constexpr void operator()(Index i) const {
    packed[i] = {positions[picks[i].slot].at + routes[picks[i].route].shift, 0};
  }
};

template <class Real>
struct PackLeaver {
  const Pick* picks;
  const Route<Real>* routes;
  AtomPointers<Real> atoms;
  Atom<Real>* packed;

  constexpr void operator()(Index i) const {
    const Atom<Real> atom = atoms.load(picks[i].slot);
    packed[i] = {atom.position + routes[picks[i].route].shift, atom.velocity, atom.id};
    atoms.ids[picks[i].slot] = id_of_leaver;
  }
};

template <class Real>
struct Unpack {
  const Atom<Real>* packed;
  AtomPointers<Real> atoms;

  constexpr void operator()(Index i) const { atoms.store(i, packed[i]); }
};

/// Interior atoms by cell, then the others by cell, then those that are gone.
template <class Real>
struct FindStorageKey {
  AtomPointers<Real> atoms;
  Region<Real> interior;
  CellGrid grid;
  std::uint32_t* keys;

  constexpr void operator()(Index i) const {
    const Vec3<Real> at = atoms.positions[i].at;
    const std::uint32_t cell = grid.cell_of(at.template as<float>());
    keys[i] =
        atoms.ids[i] == id_of_leaver ? 2 * grid.cells() : cell + (interior.contains(at) ? 0 : grid.cells());
  }
};

/// From the starts of the storage keys, so that one download fetches both counts.
struct CountSorted {
  const Slot* starts;
  CellGrid grid;
  SortedAtoms* counts;

  constexpr void operator()(Index i) const { counts[i] = {starts[2 * grid.cells()], starts[grid.cells()]}; }
};

template <class Real>
struct Reorder {
  const Slot* order;
  AtomPointers<Real> from;
  AtomPointers<Real> to;

  constexpr void operator()(Index i) const { to.store(i, from.load(order[i])); }
};

/// An atom's *anchor* is where it was, in f32, when the lists were built.
template <class Real>
struct DropAnchor {
  const Position<Real>* positions;
  CellGrid grid;
  Vec3<float>* anchors;
  std::uint32_t* cells;

  constexpr void operator()(Index i) const {
    const Vec3<float> anchor = positions[i].at.template as<float>();
    anchors[i] = anchor;
    cells[i] = grid.cell_of(anchor);
  }
};

/// Beyond any cutoff, and near enough for f32 to hold the square.
template <class Real>
struct PlaceFarAway {
  Position<Real>* positions;

  constexpr void operator()(Index i) const { positions[i] = {{Real{0x1p50}, 0, 0}, 0}; }
};

template <class Real>
struct KickAndDrift {
  Position<Real>* positions;
  Vec3<Real>* velocities;
  const Vec3<Real>* accelerations;
  const Vec3<float>* anchors;
  Real dt;
  Real half_skin;
  Real longest_step;

  constexpr Motion operator()(Index i) const {
    const Vec3<Real> velocity = velocities[i] + accelerations[i] * (dt / 2);
    const Vec3<Real> step = velocity * dt;
    const Vec3<Real> at = positions[i].at + step;
    const Vec3<Real> moved = at - anchors[i].template as<Real>();
    velocities[i] = velocity;
    positions[i] = {at, 0};
    if (!(step.squared() <= longest_step * longest_step)) return Motion::blown_up;  // NaN too.
    return moved.squared() > half_skin * half_skin ? Motion::beyond_skin : Motion::within_skin;
  }
};

}  // namespace scalelab::lj

#pragma once

#include "kernels/lj/atom_rules.hpp"
#include "kernels/lj/lj_kernels.hpp"

namespace scalelab::lj {

/// All but the lists and the pair forces, written once over the parallel loops of a device. `Loops` has:
///
///   for_each(count, rule)                       calls rule(i)
///   drift(atoms, move, ghosts, pack, keeps)     calls move(i), then pack(i); the largest move is the motion
///   select(router, candidates, picks, counts)   see Kernels::select
///   sort(count, key_of, starts, put)            calls put(place, i) with each i's place in the order of the
///                                               keys. starts[k] is the number of keys below k, and no key is
///                                               beyond the last k; stable, but for keys equal to that
///   count(rule)                                 returns rule() to the host
///   motion(), post_motion(), take_motion(), make_stopwatch()
template <class Real, class Loops>
class KernelsOn : public Kernels<Real> {
 public:
  using typename Kernels<Real>::Positions;
  using typename Kernels<Real>::Routes;

  KernelsOn(Device& device, const PairSpace& space)
      : loops_(device),
        grid_(make_cell_grid(space, device.kind())),
        anchors_(device),
        starts_(device, 2 * Index{grid_.cells()} + 1) {}

  std::unique_ptr<Stopwatch> make_stopwatch() final { return loops_.make_stopwatch(); }

  void select(Positions positions, Range candidates, const Routing<Real>& routing, GrowingBuffer<Pick>& picks,
              std::span<Index> counts) final {
    require_same_size(std::ssize(counts), routing.routes.size());
    loops_.select(router(positions, routing), candidates, picks, counts);
  }

  void pack_ghosts(View<const Pick> picks, Routes routes, Positions positions,
                   View<Position<Real>> packed) final {
    require_same_size(packed.size(), picks.size());
    loops_.for_each(picks.size(), PackGhost<Real>{picks.address(), routes.address(), positions.address(),
                                                  packed.address()});
  }

  void pack_emigrants(View<const Pick> picks, Routes routes, AtomViews<Real> atoms,
                      View<Atom<Real>> packed) final {
    require_same_size(packed.size(), picks.size());
    loops_.for_each(picks.size(), PackEmigrant<Real>{picks.address(), routes.address(), Pointers::of(atoms),
                                                     packed.address()});
  }

  void unpack(View<const Atom<Real>> packed, AtomViews<Real> atoms) final {
    require_same_size(atoms.size(), packed.size());
    loops_.for_each(packed.size(), Unpack<Real>{packed.address(), Pointers::of(atoms)});
  }

  void wrap(View<Position<Real>> positions, const Routing<Real>& routing) final {
    loops_.for_each(positions.size(), Wrap<Real>{router(positions, routing), positions.address()});
  }

  void sort(AtomViews<Real> from, const Region<Real>& interior, AtomViews<Real> to) final {
    require_same_size(to.size(), from.size());
    loops_.sort(from.size(), StorageKey<Real>{Pointers::of(from), interior, grid_}, starts_.view(),
                Reorder<Real>{Pointers::of(from), Pointers::of(to)});
  }

  SortedAtoms count_sorted() final { return loops_.count(CountSorted{starts_.view().address(), grid_}); }

  void kick_and_drift(AtomViews<Real> atoms, View<const Vec3<Real>> accelerations, const Leap& leap,
                      View<const Pick> picks, Routes routes, const DriftOutput<Real>& output) final {
    require_same_size(accelerations.size(), atoms.size());
    require_same_size(output.slots.size(), anchors_.size() + 1);
    require_same_size(output.velocities.size(), atoms.size());
    require_same_size(output.packed_ghosts.size(), picks.size());
    const Leapfrog<Real> leapfrog{atoms.positions.address(), atoms.velocities.address(),
                                  accelerations.address(), static_cast<Real>(leap.kick),
                                  static_cast<Real>(leap.dt)};
    loops_.drift(atoms.size(),
                 DriftAtom<Real>{leapfrog, anchors(), static_cast<Real>(leap.longest_step),
                                 output.slots.address(), anchors_.size(), output.velocities.address()},
                 picks.size(),
                 PackGhost<Real>{picks.address(), routes.address(), output.slots.address(),
                                 output.packed_ghosts.address()},
                 leap.keeps_motion);
  }

  View<float> motion() final { return loops_.motion(); }
  void post_motion() final { loops_.post_motion(); }
  float take_motion() final { return loops_.take_motion(); }

 protected:
  /// Drops the anchors, fills the spare slot, and calls put(place, slot) to order the others by cell.
  template <class Put>
  void bin(View<Position<Real>> slots, const Put& put) {
    const Index count = slots.size() - 1;
    loops_.sort(count, DropAnchor<Real>{slots.address(), count, grid_, anchors_.resize(count).address()},
                starts_.view().first(Index{grid_.cells()} + 1), put);
  }
  /// The binned slots of cell c are at `cell_starts()[c]` and up to `cell_starts()[c + 1]`.
  const Slot* cell_starts() const { return starts_.view().address(); }
  const Vec3<float>* anchors() const { return anchors_.view().address(); }
  const CellGrid& grid() const { return grid_; }
  Loops& loops() { return loops_; }

 private:
  using Pointers = AtomPointers<Real>;

  static Router<Real> router(Positions positions, const Routing<Real>& routing) {
    return {positions.address(), routing.routes.address(), narrow<int>(routing.routes.size()), routing.core};
  }

  Loops loops_;
  CellGrid grid_;
  GrowingBuffer<Vec3<float>> anchors_;
  Buffer<Slot> starts_;
};

}  // namespace scalelab::lj

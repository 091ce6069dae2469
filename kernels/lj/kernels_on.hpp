#pragma once

#include "kernels/lj/atom_rules.hpp"
#include "kernels/lj/lj_kernels.hpp"

namespace scalelab::lj {

/// Own atoms and ghosts, sorted into cells.
struct Bins {
  CellGrid grid;
  /// By slot.
  View<const Vec3<float>> anchors;
  /// The slots by cell: those of cell c are at `starts[c]` and up to `starts[c + 1]`.
  View<const Slot> order;
  View<const Slot> starts;
};

/// All but the lists and the pair forces, written once over the parallel loops of a device. `Loops` has:
///
///   for_each(count, rule)                        calls rule(i)
///   move_each(count, rule), take_motion()        the same, and later the largest Motion that it returned
///   select(candidates, takes, picks, counts)     see Kernels::select
///   sort(keys, order, starts)                    starts[k] is the number of keys below k, and no key is
///                                                beyond the last k; stable, but for keys equal to that
template <class Real, class Loops>
class KernelsOn : public Kernels<Real> {
 public:
  using typename Kernels<Real>::Positions;
  using typename Kernels<Real>::Routes;

  KernelsOn(Device& device, const PairSpace& space)
      : device_(device),
        loops_(device),
        grid_(make_cell_grid(space, device.kind())),
        anchors_(device),
        keys_(device),
        order_(device),
        starts_(device, 2 * Index{grid_.cells()} + 1),
        sorted_(device, 1) {}

  void select(Positions positions, Range candidates, Routes routes, GrowingBuffer<Pick>& picks,
              std::span<Index> counts) final {
    require_same_size(std::ssize(counts), routes.size());
    loops_.select(candidates, TakesRoute<Real>{positions.address(), routes.address()}, picks, counts);
  }

  void pack_ghosts(View<const Pick> picks, Routes routes, Positions positions,
                   View<Position<Real>> packed) final {
    require_same_size(packed.size(), picks.size());
    loops_.for_each(picks.size(), PackGhost<Real>{picks.address(), routes.address(), positions.address(),
                                                  packed.address()});
  }

  void pack_leavers(View<const Pick> picks, Routes routes, AtomViews<Real> atoms,
                    View<Atom<Real>> packed) final {
    require_same_size(packed.size(), picks.size());
    loops_.for_each(picks.size(), PackLeaver<Real>{picks.address(), routes.address(), Pointers::of(atoms),
                                                   packed.address()});
  }

  void unpack(View<const Atom<Real>> packed, AtomViews<Real> atoms) final {
    require_same_size(atoms.size(), packed.size());
    loops_.for_each(packed.size(), Unpack<Real>{packed.address(), Pointers::of(atoms)});
  }

  SortedAtoms sort(AtomViews<Real> from, const Region<Real>& interior, AtomViews<Real> to) final {
    require_same_size(to.size(), from.size());
    const View<std::uint32_t> keys = keys_.resize(from.size());
    const View<Slot> order = order_.resize(from.size());
    loops_.for_each(from.size(), FindStorageKey<Real>{Pointers::of(from), interior, grid_, keys.address()});
    loops_.sort(keys, order, starts_.view());
    loops_.for_each(from.size(), Reorder<Real>{order.address(), Pointers::of(from), Pointers::of(to)});
    loops_.for_each(1, CountSorted{starts_.view().address(), grid_, sorted_.view().address()});
    return download(device_, sorted_.view()).front();
  }

  void build_lists(View<Position<Real>> slots, Index owned) final {
    const Index count = slots.size() - 1;
    const View<Vec3<float>> anchors = anchors_.resize(count);
    const View<std::uint32_t> cells = keys_.resize(count);
    const View<Slot> starts = starts_.view().first(Index{grid_.cells()} + 1);
    loops_.for_each(1, PlaceFarAway<Real>{slots.address() + count});
    loops_.for_each(count, DropAnchor<Real>{slots.address(), grid_, anchors.address(), cells.address()});
    loops_.sort(cells, order_.resize(count), starts);
    list_neighbours({grid_, anchors, order_.view(), starts}, owned);
  }

  void kick_and_drift(AtomViews<Real> atoms, View<const Vec3<Real>> accelerations,
                      const Stepping& stepping) final {
    require_same_size(accelerations.size(), atoms.size());
    loops_.move_each(
        atoms.size(),
        KickAndDrift<Real>{atoms.positions.address(), atoms.velocities.address(), accelerations.address(),
                           anchors_.view().address(), static_cast<Real>(stepping.dt),
                           static_cast<Real>(stepping.half_skin), static_cast<Real>(stepping.longest_step)});
  }

  Motion take_motion() final { return loops_.take_motion(); }

 protected:
  /// The spare slot is the one after the last of `bins`.
  virtual void list_neighbours(const Bins& bins, Index owned) = 0;
  Loops& loops() { return loops_; }

 private:
  using Pointers = AtomPointers<Real>;

  Device& device_;
  Loops loops_;
  CellGrid grid_;
  GrowingBuffer<Vec3<float>> anchors_;
  GrowingBuffer<std::uint32_t> keys_;
  GrowingBuffer<Slot> order_;
  Buffer<Slot> starts_;
  Buffer<SortedAtoms> sorted_;
};

}  // namespace scalelab::lj

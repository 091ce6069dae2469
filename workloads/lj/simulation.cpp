#include "workloads/lj/simulation.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "decomposition/partition.hpp"

namespace scalelab::lj {
namespace {

/// How often MPI gets to move the halo along while the interior is computed, if there is work enough.
constexpr Index most_interior_pieces = 8;
constexpr Index fewest_atoms_in_piece = 2048;

}  // namespace

template <class Real>
Simulation<Real>::Simulation(Setup setup, const Domain& domain, Communicator& world)
    : setup_(std::move(setup)),
      world_(world),
      kernels_(make_kernels<Real>(world.device(), domain.pair_space())),
      interior_region_(domain.region<Real>({0, 0, 0}, -domain.halo_width())),
      halo_(domain, domain.halo_width(), world),
      migration_(domain, 0, world),
      clock_(world.device(), {"forces", "lists", "halo", "migration", "integration"}),
      store_(world.device()),
      sorted_store_(world.device()),
      accelerations_(world.device()),
      outgoing_ghosts_(world.device()),
      leavers_(world.device()),
      arrivals_(world.device()) {}

template <class Real>
void Simulation<Real>::start_from(View<const Atom<Real>> atoms) {
  tally_ = {};
  owned_ = atoms.size();
  kernels_->unpack(atoms, store_.resize(owned_, 0));
  rebuild_halo_and_lists();
  poison(world_.device(), accelerations_.view());
  accelerate({0, owned_}, 0);
  tally_ = {};
}

template <class Real>
void Simulation<Real>::step() {
  ++tally_.steps;
  const Motion motion = kick_and_drift();
  if (motion == Motion::blown_up) {
    throw AgreedError(
        fmt::format("the run blew up in step {}: an atom moved further than the cutoff at once. "
                    "Atoms overlap, or dt {} is too long",
                    tally_.steps, setup_.dt),
        false);
  }
  if (motion == Motion::within_skin) return accelerate_behind_halo();
  ++tally_.rebuilds;
  clock_.time("migration", [&] { migrate(); });
  rebuild_halo_and_lists();
  accelerate({0, owned_}, setup_.dt / 2);
}

template <class Real>
void Simulation<Real>::step_on_old_lists() {
  kick_and_drift();
  accelerate_behind_halo();
}

/// Also packs the halo. Returns the worst motion on any rank.
template <class Real>
Motion Simulation<Real>::kick_and_drift() {
  // An atom that has not blown up is then less than a halo's width from its block, so a link leads to it.
  const Stepping stepping{.dt = setup_.dt, .half_skin = setup_.skin / 2, .longest_step = setup_.cutoff};
  double worst = 0;
  // One phase for all three, since each change of phase holds a GPU up for microseconds.
  clock_.time("integration", [&] {
    kernels_->kick_and_drift(atoms(), accelerations(), stepping);
    // Wasted if the lists turn out stale, but a GPU would otherwise idle while this is launched.
    pack_halo();
    worst = world_.max(static_cast<int>(kernels_->take_motion()));
  });
  return static_cast<Motion>(static_cast<int>(worst));
}

/// Appends the arrivals. Those that left stay, marked, until the atoms are sorted.
template <class Real>
void Simulation<Real>::migrate() {
  migration_.prepare(*kernels_, store_.positions.view(), boundary());
  const View<Atom<Real>> leavers = leavers_.resize(migration_.picks().size());
  const View<Atom<Real>> arrivals = arrivals_.resize(migration_.arriving());
  kernels_->pack_leavers(migration_.picks(), migration_.routes(), atoms(), leavers);
  world_.finish(world_.start(migration_.exchange(), leavers, arrivals));
  const Range appended{owned_, owned_ + arrivals.size()};
  kernels_->unpack(arrivals, store_.resize(appended.end, owned_).slice(appended));
  owned_ = appended.end;
}

template <class Real>
void Simulation<Real>::sort_atoms() {
  const SortedAtoms sorted = kernels_->sort(atoms(), interior_region_, sorted_store_.resize(owned_, 0));
  std::swap(store_, sorted_store_);
  owned_ = sorted.all;
  interior_ = sorted.interior;
  accelerations_.resize(owned_);
}

template <class Real>
void Simulation<Real>::require_all_atoms() {
  const auto counted_atoms = static_cast<Index>(world_.sum(static_cast<double>(owned_)));
  if (counted_atoms == setup_.atoms) return;
  throw AgreedError(fmt::format("the ranks hold {} atoms in step {}, and began with {}",
                                with_commas(counted_atoms), tally_.steps, with_commas(setup_.atoms)),
                    false);
}

template <class Real>
void Simulation<Real>::rebuild_halo_and_lists() {
  clock_.time("lists", [&] { sort_atoms(); });
  clock_.time("migration", [&] { require_all_atoms(); });
  clock_.time("halo", [&] {
    halo_.prepare(*kernels_, store_.positions.view(), boundary());
    const Index slots = owned_ + ghosts() + 1;
    if (slots > most_slots)
      throw std::overflow_error("too many atoms and ghosts on one rank; use more ranks");
    store_.positions.resize(slots, owned_);
    sorted_store_.positions.resize(slots);  // The stores take turns, so both must grow during the warm-up.
    pack_halo();
    world_.finish(start_halo());
  });
  clock_.time("lists", [&] { kernels_->build_lists(store_.positions.view(), owned_); });
}

/// The sender shifts ghosts into the receiver's frame, so they land in their slots ready to use.
template <class Real>
void Simulation<Real>::pack_halo() {
  kernels_->pack_ghosts(halo_.picks(), halo_.routes(), store_.positions.view(),
                        is_alone() ? ghost_slots() : outgoing_ghosts_.resize(halo_.picks().size()));
}

template <class Real>
Pending Simulation<Real>::start_halo() {
  if (is_alone()) return {};
  tally_.halo_bytes += halo_.sent_to_other_ranks() * bytes_of<Position<Real>>;
  return world_.start(halo_.exchange(), outgoing_ghosts_.view(), ghost_slots());
}

template <class Real>
void Simulation<Real>::accelerate(Range range, double kick) {
  if (range.empty()) return;
  clock_.time("forces", [&] {
    kernels_->accelerate(range, store_.positions.view(), accelerations_.view(), store_.velocities.view(),
                         kick);
  });
}

template <class Real>
void Simulation<Real>::accelerate_behind_halo() {
  const double kick = setup_.dt / 2;
  if (is_alone()) return accelerate({0, owned_}, kick);
  Pending halo;
  clock_.time("halo", [&] { halo = start_halo(); });
  const Index pieces = world_.needs_progress()
                           ? std::clamp<Index>(interior_ / fewest_atoms_in_piece, 1, most_interior_pieces)
                           : 1;
  for (Index piece = 0; piece < pieces; ++piece) {
    if (world_.needs_progress()) clock_.time("halo", [&] { world_.progress(); });
    accelerate(BlockPartition(interior_, pieces).range(piece), kick);
  }
  clock_.time("halo", [&] { world_.finish(std::move(halo)); });
  accelerate(boundary(), kick);
}

template class Simulation<double>;
template class Simulation<float>;

double simulation_bytes(const Setup& setup, const Domain& domain, DeviceKind device) {
  const auto real = static_cast<double>(element_bytes(setup.precision));
  const double owned = static_cast<double>(setup.atoms) / domain.grid().ranks();
  const double slots = domain.pair_space().expected_slots();
  const double store = 4 * real * slots + (3 * real + sizeof(Index)) * owned;
  const double halo = (sizeof(Pick) + (domain.grid().ranks() == 1 ? 0 : 4 * real)) * (slots - owned);
  return GrowingBuffer<Slot>::headroom * (2 * store + 3 * real * owned + halo) +
         kernel_bytes(domain.pair_space(), owned, device);
}

}  // namespace scalelab::lj

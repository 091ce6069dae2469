#include "workloads/lj/simulation.hpp"

#include <fmt/format.h>

#include <cmath>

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
      interior_region_(is_alone() ? Region<Real>{} : domain.region<Real>({0, 0, 0}, -domain.halo_width())),
      halo_(domain, domain.halo_width(), world),
      migration_(domain, 0, world),
      clock_([this] { return kernels_->make_stopwatch(); },
             {"forces", "lists", "halo", "migration", "integration"}),
      skin_(setup_.skin),
      store_(world.device()),
      next_store_(world.device()),
      store_at_rebuild_(world.device()),
      accelerations_(world.device()),
      outgoing_ghosts_(world.device()),
      emigrants_(world.device()),
      immigrants_(world.device()) {}

template <class Real>
void Simulation<Real>::start_from(View<const Atom<Real>> atoms) {
  tally_ = {};
  skin_ = SkinWatch(setup_.skin);
  owed_kick_ = 0;
  owned_ = atoms.size();
  kernels_->unpack(atoms, store_.resize(owned_, 0));
  rebuild_halo_and_lists();
  poison(world_.device(), accelerations_.view());
  begin_on_new_lists();
  tally_ = {};
}

template <class Real>
void Simulation<Real>::advance(Watch watch) {
  ++tally_.steps;
  adopt_drift();
  if (watch == Watch::none) {
    skin_.pass_over_step();
    return run_ahead(watch);
  }
  const bool runs_ahead = skin_.is_likely_to_last();
  if (runs_ahead) {
    run_ahead(watch);
    const float motion = kernels_->take_motion();
    if (skin_.has_unobserved_steps() && !skin_.lasts_for(std::sqrt(motion))) return retrace();
    observe(motion);
    if (!skin_.is_used_up()) return;
  }
  clock_.time("migration", [&] {
    // The hosts must wait for the device here anyway, and are quicker to agree.
    if (!runs_ahead) kernels_->post_motion();
    pick_emigrants();
    if (!runs_ahead) observe(agree_on_posted_motion());
    exchange_migrants();
  });
  ++tally_.rebuilds;
  rebuild_halo_and_lists();
  begin_on_new_lists();
}

template <class Real>
void Simulation<Real>::settle() {
  if (!skin_.has_unobserved_steps()) return;
  kernels_->post_motion();
  if (!skin_.lasts_for(std::sqrt(agree_on_posted_motion()))) retrace();
}

/// Some step since the last rebuild may have missed a pair, so all are taken again, each with an agreement.
template <class Real>
void Simulation<Real>::retrace() {
  const Index steps = steps_since_rebuild_;
  tally_.steps -= steps;
  store_.swap_motion(store_at_rebuild_);
  owed_kick_ = kick_owed_at_rebuild_;
  begin_on_new_lists();
  for (Index step = 0; step < steps; ++step) advance(Watch::agreed);
}

template <class Real>
void Simulation<Real>::observe(float motion) {
  if (std::isinf(motion)) {
    throw AgreedError(
        fmt::format("the run blew up in step {}: an atom moved further than the cutoff at once. "
                    "Atoms overlap, or dt {} is too long",
                    tally_.steps, setup_.dt),
        false);
  }
  skin_.observe(std::sqrt(motion));
}

/// Returns the largest on any rank.
template <class Real>
float Simulation<Real>::agree_on_posted_motion() {
  const float motion = kernels_->take_motion();
  return is_alone() ? motion : static_cast<float>(world_.max(motion));
}

template <class Real>
void Simulation<Real>::step_on_old_lists() {
  adopt_drift();
  run_ahead(Watch::none);
}

template <class Real>
Snapshot<Real> Simulation<Real>::snapshot(Range range) {
  Device& device = world_.device();
  const AtomViews<Real> part = atoms().slice(range);
  return {download(device, part.positions), download(device, part.velocities),
          download(device, accelerations_.view().slice(range)), download(device, part.ids),
          static_cast<Real>(owed_kick_)};
}

template <class Real>
void Simulation<Real>::begin_on_new_lists() {
  skin_.renew();
  steps_since_rebuild_ = 0;
  kick_owed_at_rebuild_ = owed_kick_;
  accelerate({0, owned_});
  drift_ahead(Watch::agreed);
}

/// Drifts the atoms, and packs the next step's halo.
template <class Real>
void Simulation<Real>::drift_ahead(Watch of_last_drift) {
  // An atom that has not blown up is then less than a halo's width from its block, so a link leads to it.
  const Leap leap{.kick = owed_kick_ + setup_.dt / 2,
                  .dt = setup_.dt,
                  .longest_step = setup_.cutoff,
                  .keeps_motion = of_last_drift == Watch::none};
  const DriftOutput<Real> output{next_store_.positions.view(), next_store_.velocities.view().first(owned_),
                                 packed_ghosts(next_store_)};
  clock_.time("integration", [&] {
    kernels_->kick_and_drift(atoms(), accelerations_.view(), leap, halo_.picks(), halo_.routes(), output);
  });
}

template <class Real>
void Simulation<Real>::adopt_drift() {
  if (steps_since_rebuild_++ == 0 && !is_alone()) {
    store_at_rebuild_.positions.resize(store_.positions.size());
    store_at_rebuild_.velocities.resize(owned_);
    store_.swap_motion(store_at_rebuild_);
  }
  store_.swap_motion(next_store_);
  owed_kick_ = setup_.dt / 2;
}

/// Gives the device the rest of the step, and the next one's drift.
template <class Real>
void Simulation<Real>::run_ahead(Watch watch) {
  accelerate_behind_halo(watch);
  drift_ahead(watch);
}

/// An agreed motion is posted.
template <class Real>
void Simulation<Real>::accelerate_behind_halo(Watch watch) {
  const bool agrees = watch == Watch::agreed;
  if (is_alone()) {
    if (agrees) kernels_->post_motion();
    return accelerate({0, owned_});
  }
  Pending halo;
  Pending agreement;
  clock_.time("halo", [&] {
    halo = start_halo();
    if (agrees) agreement = world_.start_reduction(kernels_->motion(), Reduction::max);
  });
  const Index pieces = world_.needs_progress()
                           ? std::clamp<Index>(interior_ / fewest_atoms_in_piece, 1, most_interior_pieces)
                           : 1;
  for (Index piece = 0; piece < pieces; ++piece) {
    if (world_.needs_progress()) clock_.time("halo", [&] { world_.progress(); });
    accelerate(BlockPartition(interior_, pieces).range(piece));
  }
  clock_.time("halo", [&] {
    world_.finish(std::move(agreement));  // On a GPU, the wait for the later one serves both.
    world_.finish(std::move(halo));
    if (agrees) kernels_->post_motion();
  });
  accelerate(boundary());
}

template <class Real>
void Simulation<Real>::accelerate(Range range) {
  if (range.empty()) return;
  clock_.time("forces", [&] { kernels_->accelerate(range, store_.positions.view(), accelerations_.view()); });
}

/// The emigrants stay, marked, until the atoms are sorted.
template <class Real>
void Simulation<Real>::pick_emigrants() {
  if (is_alone()) return kernels_->wrap(atoms().positions, migration_.routing());
  migration_.select(*kernels_, store_.positions.view(), boundary());
  kernels_->pack_emigrants(migration_.picks(), migration_.routes(), atoms(),
                           emigrants_.resize(migration_.picks().size()));
}

/// Appends the immigrants.
template <class Real>
void Simulation<Real>::exchange_migrants() {
  if (is_alone()) return;
  migration_.plan_exchange();
  const View<Atom<Real>> immigrants = immigrants_.resize(migration_.arriving());
  world_.finish(world_.start(migration_.exchange(), emigrants_.view(), immigrants));
  const Range appended{owned_, owned_ + immigrants.size()};
  kernels_->unpack(immigrants, store_.resize(appended.end, owned_).slice(appended));
  owned_ = appended.end;
}

template <class Real>
void Simulation<Real>::sort_atoms() {
  kernels_->sort(atoms(), interior_region_, next_store_.resize(owned_, 0));
  std::swap(store_, next_store_);
  if (!is_alone()) {
    const SortedAtoms sorted = kernels_->count_sorted();
    owned_ = sorted.all;
    // A cluster with one boundary atom in it has ghosts in its list.
    interior_ = sorted.interior / cluster_atoms * cluster_atoms;
  }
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
  clock_.time("halo", [&] {
    halo_.select(*kernels_, store_.positions.view(), boundary());
    halo_.plan_exchange();
    if (!is_alone()) require_all_atoms();
    const Index slots = owned_ + ghosts() + 1;
    if (slots > most_slots)
      throw std::overflow_error("too many atoms and ghosts on one rank; use more ranks");
    store_.positions.resize(slots, owned_);
    next_store_.positions.resize(slots);
    kernels_->pack_ghosts(halo_.picks(), halo_.routes(), store_.positions.view(), packed_ghosts(store_));
    world_.finish(start_halo());
  });
  clock_.time("lists", [&] { kernels_->build_lists(store_.positions.view(), owned_); });
}

/// The sender shifts ghosts into the receiver's frame, so they land in their slots ready to use. A lone rank
/// packs them straight into those of `store`.
template <class Real>
View<Position<Real>> Simulation<Real>::packed_ghosts(AtomStore& store) {
  return is_alone() ? ghost_slots(store) : outgoing_ghosts_.resize(halo_.picks().size());
}

template <class Real>
Pending Simulation<Real>::start_halo() {
  if (is_alone()) return {};
  tally_.halo_bytes += halo_.sent_to_other_ranks() * bytes_of<Position<Real>>;
  return world_.start(halo_.exchange(), outgoing_ghosts_.view(), ghost_slots(store_));
}

template class Simulation<double>;
template class Simulation<float>;

double simulation_bytes(const Setup& setup, const Domain& domain, DeviceKind device) {
  const auto real = static_cast<double>(element_bytes(setup.precision));
  const double owned = static_cast<double>(setup.atoms) / domain.grid().ranks();
  const double slots = domain.pair_space().expected_slots();
  const double stores = (domain.grid().ranks() == 1 ? 2 : 3) * (4 * real * slots + 3 * real * owned) +
                        2 * sizeof(Index) * owned;
  const double halo = (sizeof(Pick) + (domain.grid().ranks() == 1 ? 0 : 4 * real)) * (slots - owned);
  return GrowingBuffer<Slot>::headroom * (stores + 3 * real * owned + halo) +
         kernel_bytes(domain.pair_space(), owned, device);
}

}  // namespace scalelab::lj

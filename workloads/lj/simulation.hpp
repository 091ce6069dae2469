#pragma once

#include "core/phase_clock.hpp"
#include "workloads/lj/shipment.hpp"
#include "workloads/lj/skin_watch.hpp"
#include "workloads/lj/snapshot.hpp"

namespace scalelab::lj {

/// What one rank has done since the start.
struct Tally {
  Index steps = 0;
  Index rebuilds = 0;
  /// The bytes of ghost positions sent to other ranks.
  Index halo_bytes = 0;
};

/// One rank's atoms in motion, all on the device. Calls that move atoms are collective.
///
/// Whether the lists still hold is known only after a drift, and the device should not idle until the host
/// has heard. So work is given to it on a guess, and is of a kind that can be done again:
///
/// - Finding forces changes only accelerations. The closing half kick is owed until the next drift.
/// - A drift writes to a second store. It follows the forces at once, and the next step adopts its result.
/// - While the lists are far from used up, the ranks do not even agree on the motion. They keep the atoms as
///   they were at the last rebuild, and *retrace* their steps from there if it turns out too large.
template <class Real>
class Simulation {
 public:
  Simulation(Setup setup, const Domain& domain, Communicator& world);

  void start_from(View<const Atom<Real>> atoms);
  /// Takes one step of kick-drift-kick. Throws an AgreedError if the run has blown up.
  void step() { advance(!is_alone() && skin_.is_safe() ? Watch::none : Watch::agreed); }
  /// Makes sure of the steps so far. Call it before the atoms are read.
  void settle();
  /// A step in which the atoms keep their order. The forces may miss pairs.
  void step_on_old_lists();

  Index owned() const { return owned_; }
  Snapshot<Real> snapshot(Range range);
  void find_energies(View<double> energies) { kernels_->find_energies(store_.positions.view(), energies); }

  Index ghosts() const { return halo_.arriving(); }
  const Tally& tally() const { return tally_; }
  std::string kernel_name() const { return kernels_->name(); }
  PhaseClock& clock() { return clock_; }

 private:
  /// Whether the ranks agree on a step's motion.
  enum class Watch { none, agreed };

  struct AtomStore {
    /// All slots: own atoms, ghosts, and the spare one.
    GrowingBuffer<Position<Real>> positions;
    GrowingBuffer<Vec3<Real>> velocities;
    GrowingBuffer<Index> ids;

    explicit AtomStore(Device& device) : positions(device), velocities(device), ids(device) {}
    AtomViews<Real> resize(Index size, Index keep) {
      return {positions.resize(size, keep), velocities.resize(size, keep), ids.resize(size, keep)};
    }
    /// Ids stay in their places between rebuilds.
    void swap_motion(AtomStore& other) {
      std::swap(positions, other.positions);
      std::swap(velocities, other.velocities);
    }
    AtomViews<Real> views(Index count) {
      return {positions.view().first(count), velocities.view().first(count), ids.view().first(count)};
    }
  };

  AtomViews<Real> atoms() { return store_.views(owned_); }
  Range boundary() const { return {interior_, owned_}; }
  View<Position<Real>> ghost_slots(AtomStore& store) {
    return store.positions.view().slice(owned_, ghosts());
  }
  /// A lone rank is its own neighbour. It sends nothing, and so has no use for an interior.
  bool is_alone() const { return world_.size() == 1; }

  void advance(Watch watch);
  void retrace();
  void observe(float motion);
  float agree_on_posted_motion();

  void begin_on_new_lists();
  void drift_ahead(Watch of_last_drift);
  void adopt_drift();
  void run_ahead(Watch watch);
  void accelerate_behind_halo(Watch watch);
  void accelerate(Range range);

  void pick_emigrants();
  void exchange_migrants();
  void sort_atoms();
  void require_all_atoms();
  void rebuild_halo_and_lists();
  View<Position<Real>> packed_ghosts(AtomStore& store);
  Pending start_halo();

  Setup setup_;
  Communicator& world_;
  std::unique_ptr<Kernels<Real>> kernels_;
  Region<Real> interior_region_;
  Shipment<Real> halo_;
  Shipment<Real> migration_;
  PhaseClock clock_;
  SkinWatch skin_;
  Tally tally_;

  /// The first `interior_` of the `owned_` atoms have no ghosts as neighbours, and are no rank's ghosts.
  Index owned_ = 0;
  Index interior_ = 0;
  /// The velocities lack this many times the accelerations.
  double owed_kick_ = 0;
  /// A drift or a sort writes to the next store, and then the two change places.
  AtomStore store_;
  AtomStore next_store_;
  /// The atoms and ghosts of the last rebuild, once a step has been taken since.
  AtomStore store_at_rebuild_;
  double kick_owed_at_rebuild_ = 0;
  Index steps_since_rebuild_ = 0;
  GrowingBuffer<Vec3<Real>> accelerations_;
  GrowingBuffer<Position<Real>> outgoing_ghosts_;
  GrowingBuffer<Atom<Real>> emigrants_;
  GrowingBuffer<Atom<Real>> immigrants_;
};

/// The device memory of one rank's Simulation, if the atoms are evenly spread.
double simulation_bytes(const Setup& setup, const Domain& domain, DeviceKind device);

}  // namespace scalelab::lj

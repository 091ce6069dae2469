#pragma once

#include "core/phase_clock.hpp"
#include "workloads/lj/shipment.hpp"

namespace scalelab::lj {

/// What one rank has done since the start.
struct Tally {
  Index steps = 0;
  Index rebuilds = 0;
  /// Of ghost positions sent to other ranks.
  Index halo_bytes = 0;
};

/// One rank's atoms in motion, all on the device. Between steps, velocities and accelerations belong to the
/// present positions. Calls that move atoms are collective.
template <class Real>
class Simulation {
 public:
  Simulation(Setup setup, const Domain& domain, Communicator& world);

  void start_from(View<const Atom<Real>> atoms);
  /// Kick, drift, kick. Throws an AgreedError if the run has blown up.
  void step();
  /// A step in which the atoms keep their order. The forces may miss pairs.
  void step_on_old_lists();

  AtomViews<Real> atoms() { return store_.views(owned_); }
  View<const Vec3<Real>> accelerations() const { return accelerations_.view(); }
  void find_energies(View<double> energies) { kernels_->find_energies(store_.positions.view(), energies); }

  Index ghosts() const { return halo_.arriving(); }
  const Tally& tally() const { return tally_; }
  std::string kernel_name() const { return kernels_->name(); }
  PhaseClock& clock() { return clock_; }

 private:
  struct AtomStore {
    /// All slots: own atoms, ghosts, and the spare one.
    GrowingBuffer<Position<Real>> positions;
    GrowingBuffer<Vec3<Real>> velocities;
    GrowingBuffer<Index> ids;

    explicit AtomStore(Device& device) : positions(device), velocities(device), ids(device) {}
    AtomViews<Real> resize(Index size, Index keep) {
      return {positions.resize(size, keep), velocities.resize(size, keep), ids.resize(size, keep)};
    }
    AtomViews<Real> views(Index count) {
      return {positions.view().first(count), velocities.view().first(count), ids.view().first(count)};
    }
  };

  Range boundary() const { return {interior_, owned_}; }
  View<Position<Real>> ghost_slots() { return store_.positions.view().slice(owned_, ghosts()); }
  /// Then the halo is packed straight into its slots.
  bool is_alone() const { return world_.size() == 1; }

  Motion kick_and_drift();
  void migrate();
  void sort_atoms();
  void rebuild_halo_and_lists();
  void pack_halo();
  Pending start_halo();
  void accelerate(Range range, double kick);
  void accelerate_behind_halo();
  void require_all_atoms();

  Setup setup_;
  Communicator& world_;
  std::unique_ptr<Kernels<Real>> kernels_;
  Region<Real> interior_region_;
  Shipment<Real> halo_;
  Shipment<Real> migration_;
  PhaseClock clock_;
  Tally tally_;

  /// The first `interior_` of the `owned_` atoms have no ghosts as neighbours, and are no rank's ghosts.
  Index owned_ = 0;
  Index interior_ = 0;
  AtomStore store_;
  AtomStore sorted_store_;
  GrowingBuffer<Vec3<Real>> accelerations_;
  GrowingBuffer<Position<Real>> outgoing_ghosts_;
  GrowingBuffer<Atom<Real>> leavers_;
  GrowingBuffer<Atom<Real>> arrivals_;
};

/// The device memory of one rank's Simulation, if the atoms are evenly spread.
double simulation_bytes(const Setup& setup, const Domain& domain, DeviceKind device);

}  // namespace scalelab::lj

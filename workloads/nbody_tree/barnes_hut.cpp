#include "workloads/nbody_tree/barnes_hut.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"
#include "decomposition/partition.hpp"
#include "kernels/nbody/leapfrog.hpp"
#include "kernels/nbody_tree/octree_export.hpp"
#include "kernels/nbody_tree/place.hpp"
#include "workloads/nbody/state_checks.hpp"
#include "workloads/nbody_tree/domain.hpp"
#include "workloads/nbody_tree/expansion_check.hpp"
#include "workloads/nbody_tree/tree_checks.hpp"
#include "workloads/nbody_tree/tree_cost.hpp"
#include "workloads/nbody_tree/tree_gravity.hpp"

namespace scalelab::nbody {
namespace {

template <class Real>
class BarnesHut final : public Instance {
 public:
  BarnesHut(Setup setup, double theta, bool overlaps, Communicator& world)
      : setup_(std::move(setup)),
        theta_(theta),
        world_(world),
        device_(world.device()),
        clock_(device_, {"leapfrog", "sort", "migrate", "build", "moments", "exchange", "walk"}) {
    const Range mine = BlockPartition(setup_.bodies, world.size()).range(world.rank());
    world.agree([&] { initial_ = Share<Real>(device_, setup_, mine); });
    const Opening opening{theta, typical_acceleration(world, setup_, mine, initial_.host().bodies)};
    world.agree([&] {
      leapfrog_ = make_leapfrog<Real>(device_, setup_.dt);
      gravity_.emplace(world, clock_, setup_.bodies, opening, setup_.softening, overlaps);
    });
    settle();
    initial_.download();
    refuse_infinite_forces();
    initial_energies_ = energies_of_last_walk(initial_);
    domain_.emplace(world, clock_);
  }

  static MemoryNeed memory(Index bodies, Index steps, double theta, const Layout& layout) {
    const auto all = static_cast<double>(bodies);
    const bool is_alone = layout.ranks == 1;
    // Equal work is more bodies for the ranks in the halo.
    const double mine = all / layout.ranks * (is_alone ? 1 : 1.1);
    const bool is_on_gpu = layout.device == DeviceKind::gpu;
    const TreeShape shape = tree_shape(layout.device);
    const double cells_per_body = shape.cells_per_body;
    const double skin = is_alone ? 0 : skin_bodies(mine, theta, shape);
    const double essential_cells = std::min(all - mine, cell_skin_depth * skin) * cells_per_body;
    const double essential_bytes =
        std::min(all - mine, skin) * bytes_of<PointMass<Real>> + essential_cells * bytes_of<Cell<Real>>;
    const double tree_bytes = cells_per_body * (bytes_of<Cell<Real>> + bytes_of<Extent<Real>>);
    const double shares = steps > 1 ? 3 : 2;
    // A GPU sorts from one array of places to another.
    const double order_bytes =
        (is_on_gpu ? 2 : 1) * bytes_of<Place> + bytes_of<std::uint64_t> + bytes_of<Key>;
    return {
        .device = mine * (order_bytes + tree_bytes) + 2 * essential_bytes + essential_cells * bytes_of<Visit>,
        .mirrored = mine * shares * Share<Real>::bytes_per_body,
        .host = is_on_gpu ? mine * tree_bytes : 0};
  }

  void upload() override { initial_.upload(); }

  void reset() override {
    steps_ = 0;
    for (Share<Real>& share : later_) share.poison(device_);
  }

  void step() override {
    Share<Real>& from = share_after(steps_);
    Share<Real>& to = share_after(++steps_);
    domain_->advance(from, setup_.dt, to);
    gravity_->add_forces(to, domain_->keys());
    clock_.time("leapfrog", [&] { leapfrog_->kick(to.view()); });
  }

  std::map<std::string, double> take_phase_seconds() override { return clock_.take_seconds(); }

  void download() override { share_after(steps_).download(); }

  Findings check() override {
    domain_->release_memory();  // The checks need the room.
    Share<Real>& previous = share_after(steps_ - 1);
    previous.download();
    const Share<Real>& last = share_after(steps_);
    const ForceErrors errors = measure_force_errors(world_, setup_, theta_, last.host());
    // The record shows the first, unless another has something worse to say.
    const std::array checks{
        check_expansions(world_, setup_, theta_, last.host(), gravity_->tree().on_host(), gravity_->top()),
        errors.check, check_every_body(world_, setup_, previous, last)};
    const auto failed = std::ranges::find_if_not(checks, &Check::passed);
    const Energies at_end = energies_of_last_walk(last);

    Findings findings{
        .check = failed == checks.end() ? checks.front() : *failed,
        .results = {{"initial_kinetic_energy", initial_energies_.kinetic},
                    {"initial_potential_energy", initial_energies_.potential},
                    {"final_kinetic_energy", at_end.kinetic},
                    {"final_potential_energy", at_end.potential},
                    {"force_error_median", errors.median},
                    {"force_error_p99", errors.percentile_99}},
        .details = {{"kernel", gravity_->tree().name()},
                    {"energies", "from the tree, not from a direct sum"},
                    {"force_errors", fmt::format("relative, against direct sums for {} of the bodies",
                                                 with_commas(errors.samples))}}};
    findings.results.merge(balance_and_traffic(last));
    findings.cost = tree_cost(
        setup_.bodies, theta_, sizeof(Real) == 8 ? Precision::f64 : Precision::f32, device_.kind(),
        world_.size(), world_.max(std::accumulate(last.host_work().begin(), last.host_work().end(), 0.0)));
    return findings;
  }

  void write_output(const Path& path) override {
    // Sampling is over, and the rows need the room.
    initial_ = {};
    later_[(steps_ + 1) % 2] = {};
    const Rows<Real> rows = in_input_order(world_, share_after(steps_), {0, setup_.bodies});
    write_state(world_, path, setup_.bodies, rows.range, rows.host());
  }

 private:
  /// A step writes beside the share that it reads. So `reset` copies nothing, and the check has both sides of
  /// the last step.
  Share<Real>& share_after(Index steps) { return steps > 0 ? later_[steps % 2] : initial_; }

  /// The initial state is already cut by work, and has the accelerations for the first kick.
  void settle() {
    // Nearly all bodies change their rank at first, and the buffers for that must go before a tree comes.
    if (world_.size() > 1) rearrange_initial();
    // One pass measures the work, and the next cuts by it.
    for (int pass = 0; pass < std::min(2, world_.size()); ++pass) {
      const Domain<Real> domain = rearrange_initial();
      gravity_->add_forces(initial_, domain.keys());
    }
  }

  /// Sorts and cuts the initial state by a step of no length, with a domain of its own.
  Domain<Real> rearrange_initial() {
    // Or an infinite force would move a body even so.
    fill_zero(device_, initial_.view().accelerations);
    Domain<Real> domain(world_, clock_);
    Share<Real> arranged;
    domain.advance(initial_, 0, arranged);
    initial_ = std::move(arranged);
    return domain;
  }

  void refuse_infinite_forces() {
    const auto is_finite = [](Acceleration a) { return std::isfinite(a.x + a.y + a.z); };
    if (world_.max(std::ranges::all_of(initial_.host().accelerations, is_finite) ? 0 : 1) == 0) return;
    const Rows<Real> rows = in_input_order(world_, initial_, {0, setup_.bodies});
    refuse_collisions(world_, setup_, rows.range, rows.host());
  }

  Energies energies_of_last_walk(const Share<Real>& share) {
    MirroredBuffer<double> potentials(device_, share.size());
    fill_zero(device_, potentials.view());
    gravity_->add_potentials(potentials.view());
    potentials.download();
    return energies_of(world_, share.host(), [&](Index i) { return potentials.host()[i]; });
  }

  /// The figures describe the last step.
  std::map<std::string, double> balance_and_traffic(const Share<Real>& share) {
    const auto all = static_cast<double>(setup_.bodies);
    const double work = std::accumulate(share.host_work().begin(), share.host_work().end(), 0.0);
    const double all_work = world_.sum(work);
    std::map<std::string, double> figures{
        {"interactions_per_body", all_work / all},
        {"interactions_busiest_over_mean", all_work > 0 ? world_.max(work) * world_.size() / all_work : 1}};
    if (world_.size() == 1) return figures;

    double bodies_sent = 0;
    double cells_sent = 0;
    for (const TreeSize size : gravity_->sent()) {
      bodies_sent += static_cast<double>(size.bodies);
      cells_sent += static_cast<double>(size.cells);
    }
    const double peers = world_.size() - 1;
    const double all_cells = world_.sum(static_cast<double>(gravity_->tree().cell_count()));
    figures["bodies_sent_fraction"] = world_.sum(bodies_sent) / (peers * all);
    figures["cells_sent_fraction"] = world_.sum(cells_sent) / (peers * all_cells);
    figures["bodies_migrated_fraction"] = world_.sum(static_cast<double>(domain_->emigrants())) / all;
    return figures;
  }

  Setup setup_;
  double theta_;
  Communicator& world_;
  Device& device_;
  PhaseClock clock_;
  Share<Real> initial_;
  std::array<Share<Real>, 2> later_;
  Energies initial_energies_;
  std::unique_ptr<Leapfrog<Real>> leapfrog_;
  std::optional<Domain<Real>> domain_;
  std::optional<TreeGravity<Real>> gravity_;
  Index steps_ = 0;
};

}  // namespace

MemoryNeed barnes_hut_memory(Index bodies, Index steps, double theta, Precision precision,
                             const Layout& layout) {
  return precision == Precision::f64 ? BarnesHut<double>::memory(bodies, steps, theta, layout)
                                     : BarnesHut<float>::memory(bodies, steps, theta, layout);
}

std::unique_ptr<Instance> make_barnes_hut(const Setup& setup, double theta, Precision precision,
                                          bool overlaps, Communicator& world) {
  // Cells count their bodies in 32 bits; half of that range is left for an uneven cut.
  constexpr Index most_bodies_of_rank = Index{1} << 30;
  if (ceil_div(setup.bodies, world.size()) > most_bodies_of_rank) {
    throw AgreedError(
        fmt::format("a rank's tree holds at most {} bodies; use at least {} ranks",
                    with_commas(most_bodies_of_rank), ceil_div(setup.bodies, most_bodies_of_rank)),
        true);
  }
  if (precision == Precision::f64) return std::make_unique<BarnesHut<double>>(setup, theta, overlaps, world);
  return std::make_unique<BarnesHut<float>>(setup, theta, overlaps, world);
}

}  // namespace scalelab::nbody

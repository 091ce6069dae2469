#include "workloads/lj/dynamics.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"
#include "workloads/lj/force_check.hpp"
#include "workloads/lj/lattice.hpp"
#include "workloads/lj/starting_atoms.hpp"
#include "workloads/lj/state_check.hpp"
#include "workloads/lj/state_output.hpp"

namespace scalelab::lj {
namespace {

struct Energies {
  double kinetic = 0;
  double potential = 0;
};

template <class Real>
MirroredBuffer<Atom<Real>> mirror_of(const std::vector<Atom<double>>& atoms, Device& device) {
  MirroredBuffer<Atom<Real>> mirror(device, std::ssize(atoms));
  std::ranges::transform(atoms, mirror.host().begin(), [](const Atom<double>& atom) {
    return Atom<Real>{atom.position.as<Real>(), atom.velocity.as<Real>(), atom.id};
  });
  return mirror;
}

template <class Real>
class Dynamics final : public Instance {
 public:
  Dynamics(const Setup& setup, Communicator& world)
      : setup_(setup),
        world_(world),
        domain_(setup, world.size()),
        start_(mirror_of<Real>(starting_atoms(setup, domain_, world), world.device())),
        simulation_(setup, domain_, world) {}

  void upload() override { start_.upload(); }

  void reset() override {
    simulation_.start_from(start_.view());
    if (!initial_) initial_ = total_energies(snapshot(), atom_energies());
  }

  void step() override { simulation_.step(); }

  std::map<std::string, double> take_phase_seconds() override { return simulation_.clock().take_seconds(); }

  void download() override {
    simulation_.settle();
    final_ = snapshot();
  }

  Findings check() override {
    const std::vector<double> energies = atom_energies();
    Findings findings{.results = results(total_energies(final_, energies)), .details = details()};
    findings.check = judge(energies);
    return findings;
  }

  void write_output(const Path& path) override { write_state(path, final_, setup_, domain_, world_); }

 private:
  Snapshot<Real> snapshot() { return simulation_.snapshot({0, simulation_.owned()}); }

  /// Potential energies are no part of a step, as in LAMMPS between its reports.
  std::vector<double> atom_energies() {
    Buffer<double> energies(world_.device(), simulation_.owned());
    simulation_.find_energies(energies.view());
    return scalelab::download(world_.device(), energies.view());
  }

  Energies total_energies(const Snapshot<Real>& atoms, const std::vector<double>& potentials) {
    long double kinetic = 0;
    for (Index i = 0; i < atoms.size(); ++i) kinetic += atoms.velocity(i).squared() / 2;
    const long double potential = std::accumulate(potentials.begin(), potentials.end(), 0.0L);
    return {world_.sum(static_cast<double>(kinetic)), world_.sum(static_cast<double>(potential))};
  }

  std::map<std::string, double> results(const Energies& last) {
    const Tally& tally = simulation_.tally();
    const auto steps = static_cast<double>(std::max<Index>(1, tally.steps));
    return {{"initial_kinetic_energy", initial_->kinetic},
            {"initial_potential_energy", initial_->potential},
            {"final_kinetic_energy", last.kinetic},
            {"final_potential_energy", last.potential},
            {"rebuilds", static_cast<double>(tally.rebuilds)},
            {"ghost_atoms", world_.sum(static_cast<double>(simulation_.ghosts()))},
            {"halo_bytes_per_step", world_.sum(static_cast<double>(tally.halo_bytes)) / steps}};
  }

  std::map<std::string, std::string> details() const {
    std::map<std::string, std::string> details{
        {"kernel", simulation_.kernel_name()},
        {"grid", fmt::format("{}", fmt::join(domain_.grid().shape, " x "))},
        {"box", fmt::format("{:.6g}", fmt::join(setup_.box.lengths, " x "))},
        {"skin", fmt::format("{}", setup_.skin)},
        {"time_unit", fmt::format("{} ps, that of argon", argon_picoseconds)}};
    if (!setup_.input) {
      details["lattice"] = fmt::format("{} fcc cells", fmt::join(nearest_lattice(setup_.atoms).cells, " x "));
    }
    return details;
  }

  Deviation worst_of_all_ranks(const Deviation& mine) {
    Deviation worst;
    for (const Deviation& other : world_.gather(mine)) worst.keep_worse(other);
    return worst;
  }

  Check judge(const std::vector<double>& energies) {
    if (!holds_every_atom(final_, setup_, domain_, world_)) {
      return {HUGE_VAL, 0, "every atom must be there once, near its rank's block, and finite"};
    }
    const Deviation forces = worst_of_all_ranks(check_forces(final_, energies, setup_, domain_, world_));
    const Deviation motion = worst_of_all_ranks(check_next_step(final_, simulation_, setup_.dt));
    if (motion.severity() > 1 && forces.severity() <= 1) {
      return {motion.error, motion.limit,
              "one more step of every atom against kick-drift-kick in float64; limit 16 u"};
    }
    return {forces.error, forces.limit,
            fmt::format(
                "forces and energies of up to {} atoms against float64 sums over all images, relative to "
                "G = sum g(r), g = 48/r^13 + 24/r^7; limit (pairs + 32) u + sum 14 g blur / (r G), with all "
                "of g for a pair within the blur of the cutoff. Also one more step of every atom, to 16 u",
                with_commas(sampled_atoms))};
  }

  Setup setup_;
  Communicator& world_;
  Domain domain_;
  MirroredBuffer<Atom<Real>> start_;
  Simulation<Real> simulation_;
  std::optional<Energies> initial_;
  Snapshot<Real> final_;
};

}  // namespace

std::unique_ptr<Instance> make_dynamics(const Setup& setup, Communicator& world) {
  if (setup.precision == Precision::f64) return std::make_unique<Dynamics<double>>(setup, world);
  return std::make_unique<Dynamics<float>>(setup, world);
}

MemoryNeed dynamics_memory(const Setup& setup, const Layout& layout) {
  const double owned = static_cast<double>(setup.atoms) / layout.ranks;
  const auto real = static_cast<double>(element_bytes(setup.precision));
  // On the host: the last state, and either its energies or the rows of the output.
  return {
      .device = simulation_bytes(setup, Domain(setup, layout.ranks), layout.device) + sizeof(double) * owned,
      .mirrored = (6 * real + sizeof(Index)) * owned,
      .host = (10 * real + sizeof(Index) + 10 * real) * owned};
}

}  // namespace scalelab::lj

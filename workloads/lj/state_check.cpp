#include "workloads/lj/state_check.hpp"

#include "core/random.hpp"
#include "decomposition/partition.hpp"

namespace scalelab::lj {
namespace {

constexpr Index atoms_compared_at_once = Index{1} << 16;

std::uint64_t fingerprint(Index id) { return mix_bits(static_cast<std::uint64_t>(id) + 1); }

double sum_of_sizes(Vec3<double> vector) {
  return std::abs(vector.x) + std::abs(vector.y) + std::abs(vector.z);
}

template <class Real>
Deviation compare_step(const Snapshot<Real>& before, Index i, const Snapshot<Real>& after, Index j,
                       double dt) {
  constexpr double limit = 16 * unit_roundoff<Real>;
  constexpr double underflow = std::numeric_limits<Real>::min() / unit_roundoff<Real>;
  const Vec3<double> first_kick = before.acceleration(i) * (dt / 2);
  const Vec3<double> second_kick = after.acceleration(j) * (dt / 2);
  const Vec3<double> midway = before.velocity(i) + first_kick;
  const double speed = sum_of_sizes(before.velocity(i)) + sum_of_sizes(first_kick) + underflow;

  Deviation worst{sum_of_sizes(after.position(j) - (before.position(i) + midway * dt)) /
                      (sum_of_sizes(before.position(i)) + speed * dt + underflow),
                  limit};
  worst.keep_worse(
      {sum_of_sizes(after.velocity(j) - (midway + second_kick)) / (speed + sum_of_sizes(second_kick)),
       limit});
  return worst;
}

}  // namespace

template <class Real>
bool holds_every_atom(const Snapshot<Real>& atoms, const Setup& setup, const Domain& domain, Group& world) {
  const Region<double> near_block = domain.region<double>({0, 0, 0}, domain.halo_width() - setup.cutoff);
  bool is_sound = true;
  std::uint64_t balance = 0;
  for (Index i = 0; i < atoms.size(); ++i) {
    is_sound = is_sound && near_block.contains(atoms.position(i)) &&
               std::isfinite(sum_of_sizes(atoms.velocity(i)) + sum_of_sizes(atoms.acceleration(i)));
    balance += fingerprint(atoms.ids[i]);
  }
  const Range share = BlockPartition(setup.atoms, world.size()).range(world.rank());
  for (Index id = share.begin; id < share.end; ++id) balance -= fingerprint(id);
  const std::vector<std::uint64_t> balances = world.gather(balance);
  return world.max(is_sound ? 0 : 1) == 0 && std::reduce(balances.begin(), balances.end()) == 0;
}

template <class Real>
Deviation check_next_step(const Snapshot<Real>& atoms, Simulation<Real>& simulation, double dt) {
  simulation.step_on_old_lists();
  Deviation worst;
  for (Index first = 0; first < atoms.size(); first += atoms_compared_at_once) {
    const Range range{first, std::min(first + atoms_compared_at_once, atoms.size())};
    const Snapshot<Real> after = simulation.snapshot(range);
    for (Index j = 0; j < range.size(); ++j) worst.keep_worse(compare_step(atoms, first + j, after, j, dt));
  }
  return worst;
}

template bool holds_every_atom(const Snapshot<double>&, const Setup&, const Domain&, Group&);
template bool holds_every_atom(const Snapshot<float>&, const Setup&, const Domain&, Group&);
template Deviation check_next_step(const Snapshot<double>&, Simulation<double>&, double);
template Deviation check_next_step(const Snapshot<float>&, Simulation<float>&, double);

}  // namespace scalelab::lj

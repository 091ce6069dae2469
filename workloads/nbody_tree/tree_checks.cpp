#include "workloads/nbody_tree/tree_checks.hpp"

#include "core/statistics.hpp"
#include "decomposition/partition.hpp"
#include "workloads/nbody/direct_sum.hpp"
#include "workloads/nbody/state_checks.hpp"
#include "workloads/nbody_tree/expansion_check.hpp"

namespace scalelab::nbody {

template <class Real>
ForceErrors measure_force_errors(Group& world, const Setup& setup, double theta, HostState<Real> state) {
  // Ten of them lie above the 99th percentile, and each costs a pass over all bodies.
  constexpr Index wanted = 1024;
  const Index samples = ceil_div(wanted * state.size(), setup.bodies);
  // The ends of a rank's piece of the curve, which a sample always includes, would bias it.
  std::vector<Index> chosen = sample_bodies(state.size(), samples + 2, setup.seed, world.rank());
  if (std::ssize(chosen) < state.size()) chosen = std::vector(chosen.begin() + 1, chosen.end() - 1);

  std::vector<double> mine;
  double worst = 0;
  for (const DirectSum& sum : direct_sums(world, state.bodies, chosen, setup.softening)) {
    const double gap = length_of(state.accelerations[sum.body] - sum.acceleration);
    worst = std::max(worst, relative_error(gap, sum.magnitude));
    // Where the forces cancel exactly, there is no length to compare with but that of the terms.
    const double length = length_of(sum.acceleration);
    mine.push_back(relative_error(gap, length > 0 ? length : sum.magnitude));
  }
  std::vector<double> errors;
  for (const auto& list : world.gather_lists(mine)) errors.insert(errors.end(), list.begin(), list.end());
  std::ranges::sort(errors);

  const double truncation = theta * theta * theta * (6 + 3 * theta);
  return {median(errors),
          errors[ceil_div(99 * std::ssize(errors), 100) - 1],
          std::ssize(errors),
          {world.max(worst), truncation + tree_rounding_limit<Real>(setup.bodies, theta),
           "sampled accelerations against float64 direct sums, over the sum of their terms' lengths; "
           "limit theta^3 (6 + 3 theta) + 192 (1 + 12 theta^2) u + N 2^-52"}};
}

template <class Real>
Check check_every_body(Group& world, const Setup& setup, const Share<Real>& before,
                       const Share<Real>& after) {
  // A part of the rows at a time, so that their copies add little to the memory.
  const Index rounds = std::min<Index>(32, ceil_div(setup.bodies, Index{8192} * world.size()));
  Check worst;
  bool is_complete = world.sum(static_cast<double>(after.size())) == static_cast<double>(setup.bodies);
  for (Index round = 0; round < rounds; ++round) {
    const Range wanted = BlockPartition(setup.bodies, rounds).range(round);
    const Rows<Real> earlier = in_input_order(world, before, wanted);
    const Rows<Real> later = in_input_order(world, after, wanted);
    is_complete = is_complete && earlier.is_complete && later.is_complete;
    const Check check = check_leapfrog(world, setup.dt, earlier.host(), later.host());
    if (check.error >= worst.error) worst = check;
  }
  if (world.max(is_complete ? 0 : 1) == 0) return worst;
  return {1, 0, "that each body of the input is on exactly one rank; limit 0"};
}

template ForceErrors measure_force_errors(Group&, const Setup&, double, HostState<double>);
template ForceErrors measure_force_errors(Group&, const Setup&, double, HostState<float>);
template Check check_every_body(Group&, const Setup&, const Share<double>&, const Share<double>&);
template Check check_every_body(Group&, const Setup&, const Share<float>&, const Share<float>&);

}  // namespace scalelab::nbody

#include "workloads/nbody_tree/expansion_check.hpp"

#include <cmath>

#include "core/precision.hpp"
#include "workloads/nbody/direct_sum.hpp"
#include "workloads/nbody/state_checks.hpp"

namespace scalelab::nbody {
namespace {

struct GroupProbe {
  Vector3<double> position;
  Box<double> group;
  int rank;
  Index body;
};

/// All in float64, so that ranks can add them up as an array.
struct Expansion {
  Acceleration acceleration{};
  /// The sum of the terms' lengths.
  double magnitude = 0;
  /// What rounding leaves open: a cell at the very end of its reach may have been opened or not.
  double doubt = 0;
  /// Those that were met as they should be: alone, or within theta of their cell's distance.
  double bodies = 0;
};

template <class Real>
class Expander {
 public:
  Expander(const HostTree<Real>& tree, HostState<Real> state, double theta, double softening, int rank)
      : tree_(tree),
        bodies_(state.bodies),
        theta_(theta),
        softening_squared_(softening * softening),
        rank_(rank) {}

  GroupProbe probe_of(Index body) const {
    Index cell = 0;
    while (!tree_.cells[cell].is_group) {
      cell = tree_.cells[cell].first;
      while (tree_.extents[cell].bodies.end <= body) ++cell;
    }
    const Box<Real>& box = tree_.extents[cell].box;
    return {position_of(body), {box.low.template as<double>(), box.high.template as<double>()}, rank_, body};
  }

  /// What this rank's bodies add. A cell `above` its root holds all of them.
  Expansion expand_from_top(const GroupProbe& probe, std::span<const Multipole<Real>> above) const {
    if (above.empty()) return expand(probe, 0);
    return far_or_opened(probe, above.front(), tree_.extents[0].bodies,
                         [&] { return expand_from_top(probe, above.subspan(1)); });
  }

 private:
  Expansion expand(const GroupProbe& probe, Index index) const {
    const Cell<Real>& cell = tree_.cells[index];
    return far_or_opened(probe, cell.pole, tree_.extents[index].bodies, [&] {
      Expansion sum;
      for (Index part = cell.first; part < cell.first + cell.count; ++part)
        add(sum, cell.is_leaf ? of_body(probe, part) : expand(probe, part));
      return sum;
    });
  }

  template <class Open>
  Expansion far_or_opened(const GroupProbe& probe, const Multipole<Real>& pole, Range members,
                          Open open) const {
    const Vector3<double> centre = pole.centre.template as<double>();
    const double distance_squared = probe.group.distance_squared(centre);
    const double margin = 16 * unit_roundoff<Real> * distance_squared;
    if (distance_squared - margin > pole.reach_squared) return as_far(probe, centre, members);

    Expansion sum = open();
    if (distance_squared + margin > pole.reach_squared) {
      const Expansion far = as_far(probe, centre, members);
      sum.doubt += length_of(far.acceleration - sum.acceleration);
      sum.magnitude = std::max(sum.magnitude, far.magnitude);
    }
    return sum;
  }

  static void add(Expansion& sum, const Expansion& part) {
    sum = {sum.acceleration + part.acceleration, sum.magnitude + part.magnitude, sum.doubt + part.doubt,
           sum.bodies + part.bodies};
  }

  Vector3<double> position_of(Index body) const { return bodies_[body].position.template as<double>(); }

  Expansion of_body(const GroupProbe& probe, Index body) const {
    if (probe.rank == rank_ && probe.body == body) return {.bodies = 1};
    const Vector3<double> d = position_of(body) - probe.position;
    const double square = dot(d, d) + softening_squared_;
    const double weight = bodies_[body].mass / (square * std::sqrt(square));
    return {weight * d, weight * std::sqrt(dot(d, d)), 0, 1};
  }

  /// A body at r from the centre adds (d + r) (s^2 + 2 d.r + r^2)^(-3/2), up to the second order in r.
  Expansion as_far(const GroupProbe& probe, Vector3<double> centre, Range members) const {
    const Vector3<double> d = centre - probe.position;
    const double inverse_square = 1 / (dot(d, d) + softening_squared_);
    Expansion sum;
    double mass = 0;
    for (Index body = members.begin; body < members.end; ++body) {
      const Vector3<double> r = position_of(body) - centre;
      const double along = dot(d, r) * inverse_square;
      const double first = 1 - 3 * along;
      const double second = 7.5 * along * along - 1.5 * dot(r, r) * inverse_square;
      sum.acceleration += bodies_[body].mass * ((first + second) * d + first * r);
      sum.bodies += dot(r, r) <= theta_ * theta_ * dot(d, d) ? 1 : 0;
      mass += bodies_[body].mass;
    }
    const double weight = inverse_square * std::sqrt(inverse_square);
    // The centre is rounded like any coordinate, which far from the origin outweighs the rounding of d.
    return {weight * sum.acceleration, weight * mass * (length_of(d) + length_of(centre) / 8), 0, sum.bodies};
  }

  const HostTree<Real>& tree_;
  std::span<const PointMass<Real>> bodies_;
  double theta_;
  double softening_squared_;
  int rank_;
};

}  // namespace

template <class Real>
double tree_rounding_limit(Index bodies, double theta) {
  return (64 + longest_tree_sum) * (1 + 12 * theta * theta) * unit_roundoff<Real> +
         2 * static_cast<double>(bodies) * unit_roundoff<double>;
}

template <class Real>
Check check_expansions(Group& world, const Setup& setup, double theta, HostState<Real> state,
                       const HostTree<Real>& tree, const TopTree<Real>& top) {
  const Expander<Real> expander(tree, state, theta, setup.softening, world.rank());
  std::vector<GroupProbe> mine;
  for (const Index body :
       sample_bodies(state.size(), std::max(3, 128 / world.size()), setup.seed, world.rank()))
    mine.push_back(expander.probe_of(body));
  std::vector<GroupProbe> probes;
  for (const auto& list : world.gather_lists(mine)) probes.insert(probes.end(), list.begin(), list.end());

  std::vector<Multipole<Real>> above;
  if (world.size() > 1 && !tree.cells.empty()) above = top.above(world.rank());

  constexpr Index figures = 6;
  std::vector<double> totals(figures * probes.size());
#pragma omp parallel for schedule(dynamic)
  for (Index k = 0; k < std::ssize(probes); ++k) {
    const Expansion sum = tree.cells.empty() ? Expansion{} : expander.expand_from_top(probes[k], above);
    const auto [x, y, z] = sum.acceleration;
    std::ranges::copy(std::array{x, y, z, sum.magnitude, sum.doubt, sum.bodies},
                      totals.begin() + figures * k);
  }
  world.reduce(totals, Reduction::sum);

  double error = 0;
  for (Index k = 0; k < std::ssize(probes); ++k) {
    if (probes[k].rank != world.rank()) continue;
    const auto total = totals.begin() + figures * k;
    const Expansion sum{{total[0], total[1], total[2]}, total[3], total[4], total[5]};
    const double gap = length_of(state.accelerations[probes[k].body] - sum.acceleration);
    error = std::max({error, relative_error(gap <= sum.doubt ? 0 : gap - sum.doubt, sum.magnitude),
                      relative_error(sum.bodies - static_cast<double>(setup.bodies), 0)});
  }
  return {
      world.max(error), tree_rounding_limit<Real>(setup.bodies, theta),
      "sampled accelerations against float64 sums of every body's own Taylor series, over the sum of their "
      "terms' lengths; limit L = 192 (1 + 12 theta^2) u + N 2^-52"};
}

template double tree_rounding_limit<double>(Index, double);
template double tree_rounding_limit<float>(Index, double);
template Check check_expansions(Group&, const Setup&, double, HostState<double>, const HostTree<double>&,
                                const TopTree<double>&);
template Check check_expansions(Group&, const Setup&, double, HostState<float>, const HostTree<float>&,
                                const TopTree<float>&);

}  // namespace scalelab::nbody

#include "workloads/nbody/direct_sum.hpp"

#include <cmath>

#include "core/random.hpp"
#include "decomposition/partition.hpp"

namespace scalelab::nbody {
namespace {

struct Probe {
  Vector3<double> position;
  int rank;
  Index body;
};

/// Leaves out the body `itself`.
template <class Real>
DirectSum sum_at(Vector3<double> position, std::span<const PointMass<Real>> bodies, Index itself,
                 double softening) {
  DirectSum sum;
  for (Index j = 0; j < std::ssize(bodies); ++j) {
    if (j == itself) continue;
    const Vector3<double> d = bodies[j].position.template as<double>() - position;
    const double square = dot(d, d) + softening * softening;
    const double weight = bodies[j].mass / (square * std::sqrt(square));
    sum.acceleration += weight * d;
    sum.magnitude += weight * std::sqrt(dot(d, d));
  }
  return sum;
}

}  // namespace

std::vector<Index> sample_bodies(Index bodies, Index count, Index seed, int rank) {
  // Counted down from the top, clear of the streams that generate bodies.
  const RandomStream random(seed, ~static_cast<std::uint64_t>(rank));
  std::vector<Index> chosen(std::min(bodies, count));
  if (chosen.empty()) return chosen;
  const BlockPartition stretches(bodies, std::ssize(chosen));
  for (Index k = 0; k < std::ssize(chosen); ++k) {
    const Range stretch = stretches.range(k);
    chosen[k] = stretch.begin + static_cast<Index>(random.bits(k) % stretch.size());
  }
  chosen.front() = 0;
  chosen.back() = bodies - 1;
  return chosen;
}

template <class Real>
std::vector<DirectSum> direct_sums(Group& world, std::span<const PointMass<Real>> bodies,
                                   const std::vector<Index>& chosen, double softening) {
  std::vector<Probe> mine;
  mine.reserve(chosen.size());
  for (const Index body : chosen)
    mine.push_back({bodies[body].position.template as<double>(), world.rank(), body});
  std::vector<Probe> probes;
  for (const auto& list : world.gather_lists(mine)) probes.insert(probes.end(), list.begin(), list.end());

  constexpr Index figures = 4;
  std::vector<double> totals(figures * probes.size());
#pragma omp parallel for schedule(static)
  for (Index k = 0; k < std::ssize(probes); ++k) {
    const Probe& probe = probes[k];
    const DirectSum sum =
        sum_at(probe.position, bodies, probe.rank == world.rank() ? probe.body : -1, softening);
    const auto [x, y, z] = sum.acceleration;
    std::ranges::copy(std::array{x, y, z, sum.magnitude}, totals.begin() + figures * k);
  }
  world.reduce(totals, Reduction::sum);

  std::vector<DirectSum> sums;
  for (Index k = 0; k < std::ssize(probes); ++k) {
    const auto total = totals.begin() + figures * k;
    if (probes[k].rank == world.rank())
      sums.push_back({probes[k].body, {total[0], total[1], total[2]}, total[3]});
  }
  return sums;
}

template std::vector<DirectSum> direct_sums(Group&, std::span<const PointMass<double>>,
                                            const std::vector<Index>&, double);
template std::vector<DirectSum> direct_sums(Group&, std::span<const PointMass<float>>,
                                            const std::vector<Index>&, double);

}  // namespace scalelab::nbody

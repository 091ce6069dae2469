#include "workloads/nbody/direct_sum.hpp"

#include <array>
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

/// A pass over the bodies serves this many probes, one in each vector lane.
constexpr Index probes_in_pass = 8;
/// A probe's acceleration, and the sum of its terms' lengths.
constexpr Index figures = 4;

/// A probe of this `rank` leaves out its own body.
template <class Real>
void sum_at(std::span<const Probe> probes, std::span<const PointMass<Real>> bodies, int rank,
            double softening, std::span<double> totals) {
  using Lanes = std::array<double, probes_in_pass>;
  std::array<Lanes, 3> at{};
  Lanes itself{};
  for (Index k = 0; k < std::ssize(probes); ++k) {
    at[0][k] = probes[k].position.x;
    at[1][k] = probes[k].position.y;
    at[2][k] = probes[k].position.z;
    itself[k] = probes[k].rank == rank ? static_cast<double>(probes[k].body) : -1;
  }
  std::array<Lanes, figures> sums{};
  for (Index j = 0; j < std::ssize(bodies); ++j) {
    const Vector3<double> position = bodies[j].position.template as<double>();
    const double mass = bodies[j].mass;
#pragma omp simd
    for (Index k = 0; k < probes_in_pass; ++k) {
      const double x = position.x - at[0][k];
      const double y = position.y - at[1][k];
      const double z = position.z - at[2][k];
      const double distance_squared = x * x + y * y + z * z;
      // From itself, a body is taken to be infinitely far.
      const double square =
          distance_squared + (static_cast<double>(j) == itself[k] ? HUGE_VAL : softening * softening);
      const double weight = mass / (square * std::sqrt(square));
      sums[0][k] += weight * x;
      sums[1][k] += weight * y;
      sums[2][k] += weight * z;
      sums[3][k] += weight * std::sqrt(distance_squared);
    }
  }
  for (Index k = 0; k < std::ssize(totals); ++k) totals[k] = sums[k % figures][k / figures];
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

  std::vector<double> totals(figures * probes.size());
#pragma omp parallel for schedule(static)
  for (Index first = 0; first < std::ssize(probes); first += probes_in_pass) {
    const Index count = std::min(probes_in_pass, std::ssize(probes) - first);
    sum_at(std::span(probes).subspan(first, count), bodies, world.rank(), softening,
           std::span(totals).subspan(figures * first, figures * count));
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

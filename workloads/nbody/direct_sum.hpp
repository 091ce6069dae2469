#pragma once

#include <span>
#include <vector>

#include "core/group.hpp"
#include "kernels/nbody/bodies.hpp"

// Accelerations by the plainest float64 sum, on the host, for checking. It shares nothing with the kernels or
// their plans, and the bodies may be spread over the ranks in any way.

namespace scalelab::nbody {

struct DirectSum {
  /// Among this rank's bodies.
  Index body = 0;
  Acceleration acceleration{};
  /// The sum of the terms' lengths, to which rounding errors are proportional.
  double magnitude = 0;
};

/// `count` different ones of a rank's `bodies`, or all of them: the first, the last, and others at random.
std::vector<Index> sample_bodies(Index bodies, Index count, Index seed, int rank);

/// Collective. What all ranks' bodies do to the `chosen` ones of this rank.
template <class Real>
std::vector<DirectSum> direct_sums(Group& world, std::span<const PointMass<Real>> bodies,
                                   const std::vector<Index>& chosen, double softening);

}  // namespace scalelab::nbody

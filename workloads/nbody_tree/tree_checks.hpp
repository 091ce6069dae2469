#pragma once

#include "core/workload.hpp"
#include "workloads/nbody_tree/share.hpp"

// The checks of docs/workloads/nbody-tree.md that know nothing of the tree. All are collective and in
// float64.

namespace scalelab::nbody {

struct ForceErrors {
  /// An error is the difference from the direct sum, over that sum's length.
  double median = 0;
  double percentile_99 = 0;
  Index samples = 0;
  Check check;
};

/// Accelerations against direct sums, for a sample spread evenly along the curve.
template <class Real>
ForceErrors measure_force_errors(Group& world, const Setup& setup, double theta, HostState<Real> state);

/// That each body is there once, and that one leapfrog step leads it from `before` to `after`.
template <class Real>
Check check_every_body(Group& world, const Setup& setup, const Share<Real>& before, const Share<Real>& after);

}  // namespace scalelab::nbody

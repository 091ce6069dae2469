#pragma once

#include <span>

#include "workloads/matvec/power_steps.hpp"

namespace scalelab::matvec {

/// One rank's share of the last step, on the host.
template <class Real>
struct LocalStep {
  Block block;
  /// Between the rows of `a`.
  Index stride = 0;
  std::span<const Real> a;
  std::span<const Real> x;
  std::span<const Real> y;
  std::span<const Real> next_x;
};

/// Collective. Compares every element of y with A x, and of the next x with y / max |y|.
template <class Real>
Findings check_vectors(const Setup& setup, const LocalStep<Real>& local, Group& grid_row, Group& grid_column);

double vector_check_bytes(Block block);

}  // namespace scalelab::matvec

#pragma once

#include <span>

#include "workloads/matmul/summa.hpp"

namespace scalelab {

/// One rank's blocks, on the host.
template <class Real>
struct LocalProduct {
  SummaBlocks blocks;
  std::span<const Real> a;
  std::span<const Real> b;
  std::span<const Real> c;
};

/// Collective. Compares C x with A (B x) for a random x, row by row: every element of C takes part, at the
/// cost of reading each matrix once.
template <class Real>
Findings check_product(const SummaSetup& setup, const LocalProduct<Real>& local, Group& grid_row,
                       Group& grid_column);

double product_check_bytes(ProductShape shape, const SummaBlocks& blocks);

}  // namespace scalelab

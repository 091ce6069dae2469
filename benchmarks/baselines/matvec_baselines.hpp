#pragma once

#include "benchmarks/side_by_side.hpp"
#include "core/buffer.hpp"

namespace scalelab::benchmark {

/// A square matrix and its two vectors.
template <class Real>
struct GemvOperands {
  MirroredBuffer<Real> a;
  MirroredBuffer<Real> x;
  MirroredBuffer<Real> y;
};

/// Two plain reads of the matrix, and then cuBLAS.
template <class Real>
std::vector<Baseline> gpu_matvec_baselines(Device& device,
                                           const std::shared_ptr<GemvOperands<Real>>& operands);

}  // namespace scalelab::benchmark

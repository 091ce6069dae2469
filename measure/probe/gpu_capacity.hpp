#pragma once

#include "backends/gpu.hpp"
#include "model/machine.hpp"

namespace scalelab::probe {

struct GpuFindings {
  Capacity capacity;
  std::string blas;
  /// Why cuBLAS could not be timed in some precision.
  std::optional<std::string> without_blas;
  std::optional<std::string> throttled;
};

GpuFindings measure_gpu(GpuDevice& gpu, const GpuInfo& info);

}  // namespace scalelab::probe

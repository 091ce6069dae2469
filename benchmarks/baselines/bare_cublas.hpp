#pragma once

#include <functional>

#include "core/device.hpp"
#include "core/precision.hpp"

namespace scalelab::benchmark {

/// One cuBLAS call that multiplies n x n matrices in GPU memory.
std::function<void()> bare_cublas(Device& device, Precision precision, int n, const void* a, const void* b,
                                  void* c);

}  // namespace scalelab::benchmark

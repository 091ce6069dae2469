#pragma once

#include <memory>
#include <string>

#include "core/device.hpp"
#include "core/precision.hpp"
#include "core/view.hpp"

namespace scalelab {

enum class Update { overwrite, add };

/// One rank's matrix product, by the device's own BLAS.
template <class Real>
class Gemm {
 public:
  virtual ~Gemm() = default;
  /// C = A B or C += A B. A has at least one column; C may be empty.
  virtual void multiply(MatrixView<const Real> a, MatrixView<const Real> b, MatrixView<Real> c,
                        Update update) = 0;
  /// The library, with its version and the kernel that it chose where it tells.
  virtual std::string name() const = 0;
};

template <class Real>
std::unique_ptr<Gemm<Real>> make_cpu_gemm();
template <class Real>
std::unique_ptr<Gemm<Real>> make_gpu_gemm(Device& device, Precision precision);

template <class Real>
std::unique_ptr<Gemm<Real>> make_gemm(Device& device, Precision precision) {
  return device.kind() == DeviceKind::gpu ? make_gpu_gemm<Real>(device, precision) : make_cpu_gemm<Real>();
}

}  // namespace scalelab

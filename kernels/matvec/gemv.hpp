#pragma once

#include <memory>
#include <string>

#include "core/device.hpp"
#include "core/view.hpp"

namespace scalelab::matvec {

inline constexpr Index line_bytes = 64;

/// Rows of A, and x, are filled up with zeros to whole cache lines. Every load is then aligned, and the rate
/// does not depend on how the columns divide among the ranks.
constexpr Index padded_columns(Index columns, Index element_bytes) {
  return round_up(columns, line_bytes / element_bytes);
}

/// One rank's arithmetic in a step of matvec.
template <class Real>
class Gemv {
 public:
  virtual ~Gemv() = default;

  /// y = A x, where A lies row by row and x has a length of `padded_columns`. Either vector may be empty.
  virtual void multiply(View<const Real> a, View<const Real> x, View<Real> y) = 0;
  /// `largest` is one element; 0 if there are no values.
  virtual void find_largest_magnitude(View<const Real> values, View<Real> largest) = 0;
  /// Leaves the values as they are if `divisor`, one element, is 0.
  virtual void divide(View<Real> values, View<const Real> divisor) = 0;
  virtual std::string name() const = 0;
};

template <class Real>
void require_gemv_shapes(View<const Real> a, View<const Real> x, View<Real> y) {
  if (a.size() != x.size() * y.size() || x.bytes() % line_bytes != 0) {
    throw std::length_error("a matrix does not fit its vectors, or is not padded");
  }
}

template <class Real>
std::unique_ptr<Gemv<Real>> make_cpu_gemv();
template <class Real>
std::unique_ptr<Gemv<Real>> make_gpu_gemv(Device& device);

template <class Real>
std::unique_ptr<Gemv<Real>> make_gemv(Device& device) {
  return device.kind() == DeviceKind::gpu ? make_gpu_gemv<Real>(device) : make_cpu_gemv<Real>();
}

}  // namespace scalelab::matvec

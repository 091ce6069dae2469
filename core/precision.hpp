#pragma once

#include <limits>

#include "core/index.hpp"

namespace scalelab {

/// tf32 stores f32 and lets tensor cores round the factors of each product to 11 bits.
enum class Precision { f64, f32, tf32 };

constexpr Index element_bytes(Precision precision) { return precision == Precision::f64 ? 8 : 4; }

/// The largest relative error of one rounding: the `u` in the limits of the checks.
template <class Real>
inline constexpr double unit_roundoff = std::numeric_limits<Real>::epsilon() / 2;

}  // namespace scalelab

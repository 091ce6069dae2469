// Inverse powers of a distance on Highway's vectors. Highway reads this file once for each instruction set,
// which is what the guard allows.
#if defined(SCALELAB_INVERSE_POWER_SIMD) == defined(HWY_TARGET_TOGGLE)
#ifdef SCALELAB_INVERSE_POWER_SIMD
#undef SCALELAB_INVERSE_POWER_SIMD
#else
#define SCALELAB_INVERSE_POWER_SIMD
#endif

#include <hwy/highway.h>

#include <limits>

#include "core/index.hpp"

HWY_BEFORE_NAMESPACE();
namespace scalelab::nbody {  // NOLINT(modernize-concat-nested-namespaces)
namespace HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Real>
using Tag = hn::ScalableTag<Real>;
template <class Real>
using Vec = hn::Vec<Tag<Real>>;

// The hardware's estimate of 1 / sqrt, and how many of its bits are right; 0 where there is none. Highway 1.0
// has no estimate for double, and going through float would lose its range.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
template <class Real>
constexpr int estimate_bits = 14;
HWY_INLINE Vec<double> estimate_inverse_root(Vec<double> x) {
  return Vec<double>{_mm512_maskz_rsqrt14_pd(0xff, x.raw)};
}
#else
template <class Real>
constexpr int estimate_bits = sizeof(Real) == 8 ? 0 : (HWY_ARCH_X86&& HWY_TARGET <= HWY_SSSE3 ? 11 : 7);
#endif
template <class V>
HWY_INLINE V estimate_inverse_root(V x) {
  return hn::ApproximateReciprocalSqrt(x);
}

/// The series of (1 - e)^(-power / 2) from its term in e^`term` to that in e^`last`, over e^`term`.
template <class Real, int power, int term, int last>
HWY_INLINE Vec<Real> binomial_series(Vec<Real> e) {
  double coefficient = 1;
  for (int k = 0; k < term; ++k) coefficient *= (power / 2.0 + k) / (k + 1);
  const auto leading = hn::Set(Tag<Real>(), static_cast<Real>(coefficient));
  if constexpr (term == last) {
    return leading;
  } else {
    return hn::MulAdd(e, binomial_series<Real, power, term + 1, last>(e), leading);
  }
}

/// s^-power from s^2, for a power of 1 or 3, to the full precision. With the estimate y and e = 1 - s^2 y^2,
/// it is y^power (1 - e)^(-power / 2).
template <class Real, int power>
HWY_INLINE Vec<Real> inverse_power(Vec<Real> square) {
  const auto one = hn::Set(Tag<Real>(), 1);
  if constexpr (estimate_bits<Real> == 0) {
    return hn::Div(one, power == 1 ? hn::Sqrt(square) : hn::Mul(square, hn::Sqrt(square)));
  } else {
    constexpr int terms = ceil_div(std::numeric_limits<Real>::digits, estimate_bits<Real> - 1) - 1;
    const auto y = estimate_inverse_root(square);
    const auto y2 = hn::Mul(y, y);
    const auto e = hn::NegMulAdd(square, y2, one);
    const auto rough = power == 1 ? y : hn::Mul(y2, y);
    return hn::MulAdd(hn::Mul(rough, e), binomial_series<Real, power, 1, terms>(e), rough);
  }
}

}  // namespace HWY_NAMESPACE
}  // namespace scalelab::nbody
HWY_AFTER_NAMESPACE();

#endif

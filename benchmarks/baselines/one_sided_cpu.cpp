#include <cmath>
#include <vector>

#include "benchmarks/baselines/one_sided.hpp"

// Highway only compiles the loop for each instruction set and picks one, as -march=native would.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/baselines/one_sided_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scalelab::benchmark {  // NOLINT(modernize-concat-nested-namespaces)
namespace HWY_NAMESPACE {

/// `x` is followed by y, z and the masses, `count` of each.
template <class Real>
void sum_for_body(const Real* x, Index count, Index i, Real softening_squared, nbody::Vector3<Real>& sum) {
  const Real* y = x + count;
  const Real* z = y + count;
  const Real* mass = z + count;
  Real ax = 0;
  Real ay = 0;
  Real az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
  for (Index j = 0; j < count; ++j) {
    const Real dx = x[j] - x[i];
    const Real dy = y[j] - y[i];
    const Real dz = z[j] - z[i];
    const Real square = dx * dx + dy * dy + dz * dz + softening_squared;
    const Real weight = mass[j] / (square * std::sqrt(square));
    ax += weight * dx;
    ay += weight * dy;
    az += weight * dz;
  }
  sum = {ax, ay, az};
}

void sum_f64(const double* x, Index count, Index i, double softening_squared, nbody::Vector3<double>& sum) {
  sum_for_body(x, count, i, softening_squared, sum);
}
void sum_f32(const float* x, Index count, Index i, float softening_squared, nbody::Vector3<float>& sum) {
  sum_for_body(x, count, i, softening_squared, sum);
}

}  // namespace HWY_NAMESPACE
}  // namespace scalelab::benchmark
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scalelab::benchmark {

HWY_EXPORT(sum_f64);
HWY_EXPORT(sum_f32);

template <class Real>
std::function<void()> one_sided_loop(OneSidedSum<Real> sum) {
  const Index count = sum.bodies.size();
  std::vector<Real> arrays(4 * count);
  for (Index i = 0; i < count; ++i) {
    const auto [position, mass] = sum.bodies.address()[i];
    arrays[i] = position.x;
    arrays[count + i] = position.y;
    arrays[2 * count + i] = position.z;
    arrays[3 * count + i] = mass;
  }
  return [=] {
#pragma omp parallel for schedule(static)
    for (Index i = 0; i < count; ++i) {
      nbody::Vector3<Real>& result = sum.accelerations.address()[i];
      if constexpr (std::is_same_v<Real, double>) {
        HWY_DYNAMIC_DISPATCH(sum_f64)(arrays.data(), count, i, sum.softening_squared, result);
      } else {
        HWY_DYNAMIC_DISPATCH(sum_f32)(arrays.data(), count, i, sum.softening_squared, result);
      }
    }
  };
}

template std::function<void()> one_sided_loop(OneSidedSum<double>);
template std::function<void()> one_sided_loop(OneSidedSum<float>);

}  // namespace scalelab::benchmark
#endif

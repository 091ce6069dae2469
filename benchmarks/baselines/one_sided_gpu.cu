#include "backends/cuda/cuda_device.hpp"
#include "benchmarks/baselines/one_sided.hpp"
#include "core/buffer.hpp"

namespace scalelab::benchmark {
namespace {

using nbody::PointMass;
using nbody::Vector3;

/// On an H100, larger tiles or several bodies to a thread gain at most 2%.
constexpr int tile = 128;

__device__ double inverse_root(double square) { return rsqrt(square); }
/// `rsqrtf` as --use_fast_math compiles it.
__device__ float inverse_root(float square) {
  float root;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(square));
  return root;
}

template <class Real>
__global__ void __launch_bounds__(tile) one_sided(const PointMass<Real>* bodies, Vector3<Real>* accelerations,
                                                  int count, Real softening_squared) {
  __shared__ PointMass<Real> staged[tile];
  const int thread = threadIdx.x;
  const int body = blockIdx.x * tile + thread;
  const Vector3<Real> position = bodies[min(body, count - 1)].position;
  Vector3<Real> sum{};
  for (int first = blockIdx.y * tile; first < count; first += gridDim.y * tile) {
    __syncthreads();
    staged[thread] = first + thread < count ? bodies[first + thread] : PointMass<Real>{};
    __syncthreads();
#pragma unroll 32
    for (int j = 0; j < tile; ++j) {
      const PointMass<Real> other = staged[j];
      const Vector3<Real> d = other.position - position;
      const Real inverse = inverse_root(fma(d.z, d.z, fma(d.y, d.y, fma(d.x, d.x, softening_squared))));
      sum += other.mass * inverse * (inverse * inverse) * d;
    }
  }
  if (body >= count) return;
  atomicAdd(&accelerations[body].x, sum.x);
  atomicAdd(&accelerations[body].y, sum.y);
  atomicAdd(&accelerations[body].z, sum.z);
}

}  // namespace

template <class Real>
std::function<void()> one_sided_tiles(Device& device, OneSidedSum<Real> sum) {
  const CudaDevice& gpu = CudaDevice::of(device);
  const int count = narrow<int>(sum.bodies.size());
  const Index tiles = ceil_div(count, tile);
  // Few bodies would leave the GPU half empty, so then several threads share each body's sum.
  const Index wanted_blocks = gpu.properties().multiProcessorCount * 32;
  const dim3 grid(tiles, std::min(tiles, ceil_div(wanted_blocks, tiles)));
  return [=, &device, stream = gpu.stream()] {
    fill_zero(device, sum.accelerations);
    one_sided<<<grid, tile, 0, stream>>>(sum.bodies.address(), sum.accelerations.address(), count,
                                         sum.softening_squared);
    check_launch("one_sided");
  };
}

template std::function<void()> one_sided_tiles(Device&, OneSidedSum<double>);
template std::function<void()> one_sided_tiles(Device&, OneSidedSum<float>);

}  // namespace scalelab::benchmark

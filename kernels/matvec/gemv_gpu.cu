#include <cub/block/block_reduce.cuh>

#include "backends/cuda/cuda_device.hpp"
#include "kernels/matvec/gemv.hpp"

namespace scalelab::matvec {
namespace {

constexpr int matrix_threads = 256;
/// The rows of one block, which share each load of x.
constexpr int block_rows = 2;
constexpr int vector_threads = 1024;

/// The 16 bytes that a thread loads at once.
template <class Real>
using Pack = std::conditional_t<std::is_same_v<Real, double>, double2, float4>;

__device__ double add_products(double2 a, double2 x, double sum) { return fma(a.y, x.y, fma(a.x, x.x, sum)); }
__device__ float add_products(float4 a, float4 x, float sum) {
  return fmaf(a.w, x.w, fmaf(a.z, x.z, fmaf(a.y, x.y, fmaf(a.x, x.x, sum))));
}

/// A is read as a stream, which leaves the caches to x.
template <class Real>
__global__ void __launch_bounds__(matrix_threads)
    multiply_block_rows(const Pack<Real>* __restrict__ a, const Pack<Real>* __restrict__ x, Index rows,
                        Index packs, Real* y) {
  const Index first_row = Index{blockIdx.x} * block_rows;
  const Pack<Real>* entries[block_rows];
#pragma unroll
  for (int i = 0; i < block_rows; ++i) entries[i] = a + std::min(first_row + i, rows - 1) * packs;

  Real sums[block_rows] = {};
#pragma unroll 4
  for (Index pack = threadIdx.x; pack < packs; pack += matrix_threads) {
    const Pack<Real> factors = x[pack];
#pragma unroll
    for (int i = 0; i < block_rows; ++i) sums[i] = add_products(__ldcs(entries[i] + pack), factors, sums[i]);
  }

  using Reduce = cub::BlockReduce<Real, matrix_threads>;
  __shared__ typename Reduce::TempStorage storage[block_rows];
#pragma unroll
  for (int i = 0; i < block_rows; ++i) {
    const Real sum = Reduce(storage[i]).Sum(sums[i]);
    if (threadIdx.x == 0 && first_row + i < rows) y[first_row + i] = sum;
  }
}

/// One block is enough: beside the matrix, a vector is short.
template <class Real>
__global__ void __launch_bounds__(vector_threads)
    largest_magnitude(const Real* values, Index count, Real* largest) {
  Real found = 0;
#pragma unroll 8
  for (Index i = threadIdx.x; i < count; i += vector_threads) found = fmax(found, fabs(values[i]));
  using Reduce = cub::BlockReduce<Real, vector_threads>;
  __shared__ typename Reduce::TempStorage storage;
  found = Reduce(storage).Reduce(found, [](Real a, Real b) { return fmax(a, b); });
  if (threadIdx.x == 0) *largest = found;
}

template <class Real>
__global__ void __launch_bounds__(vector_threads)
    divide_values(Real* values, Index count, const Real* divisor) {
  const Index i = Index{blockIdx.x} * vector_threads + threadIdx.x;
  if (i < count && *divisor != 0) values[i] /= *divisor;
}

template <class Real>
class GpuGemv final : public Gemv<Real> {
 public:
  explicit GpuGemv(Device& device) : device_(CudaDevice::of(device)) {}

  void multiply(View<const Real> a, View<const Real> x, View<Real> y) override {
    require_gemv_shapes(a, x, y);
    if (y.empty()) return;
    multiply_block_rows<<<narrow<int>(ceil_div(y.size(), block_rows)), matrix_threads, 0, device_.stream()>>>(
        reinterpret_cast<const Pack<Real>*>(a.address()), reinterpret_cast<const Pack<Real>*>(x.address()),
        y.size(), x.bytes() / bytes_of<Pack<Real>>, y.address());
    check_launch("multiply_block_rows");
  }

  void find_largest_magnitude(View<const Real> values, View<Real> largest) override {
    largest_magnitude<<<1, vector_threads, 0, device_.stream()>>>(values.address(), values.size(),
                                                                  largest.address());
    check_launch("largest_magnitude");
  }

  void divide(View<Real> values, View<const Real> divisor) override {
    if (values.empty()) return;
    divide_values<<<narrow<int>(ceil_div(values.size(), vector_threads)), vector_threads, 0,
                    device_.stream()>>>(values.address(), values.size(), divisor.address());
    check_launch("divide_values");
  }

  std::string name() const override { return "row products, CUDA"; }

 private:
  CudaDevice& device_;
};

}  // namespace

template <class Real>
std::unique_ptr<Gemv<Real>> make_gpu_gemv(Device& device) {
  return std::make_unique<GpuGemv<Real>>(device);
}

template std::unique_ptr<Gemv<double>> make_gpu_gemv(Device&);
template std::unique_ptr<Gemv<float>> make_gpu_gemv(Device&);

}  // namespace scalelab::matvec

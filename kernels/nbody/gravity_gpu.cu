#include "kernels/nbody/each_body.cuh"
#include "kernels/nbody/gravity.hpp"
#include "kernels/nbody/pair_forces.cuh"

namespace scalelab::nbody {
namespace {

/// A tenth of a second's work on an H100, and far fewer blocks than a grid may have.
constexpr Index units_per_launch = Index{1} << 24;
constexpr int potential_tile = 128;

/// A thread for each row. The last rows go first, since in a triangle they have the most to do.
template <class Real>
__global__ void __launch_bounds__(potential_tile)
    pair_potentials(const ForceTask<Real> task, double softening_squared, Potentials* of_rows) {
  __shared__ PointMass<double> staged[potential_tile];
  const Index first_row = Index{gridDim.x - 1 - blockIdx.x} * potential_tile;
  const Index row = first_row + threadIdx.x;
  const Vector3<double> position = task.rows[min(row, task.row_count - 1)].position.template as<double>();
  const Index own_end = task.triangle ? row : task.column_count;
  const Index block_end = task.triangle ? first_row + potential_tile : task.column_count;

  Potentials total;
  for (Index first = 0; first < block_end; first += potential_tile) {
    const PointMass<Real> fetched = task.columns[min(first + threadIdx.x, task.column_count - 1)];
    __syncthreads();
    staged[threadIdx.x] = {fetched.position.template as<double>(), fetched.mass};
    __syncthreads();
    const int count = static_cast<int>(min(own_end - first, Index{potential_tile}));
    Potentials sums;
#pragma unroll 4
    for (int column = 0; column < count; ++column) {
      const Vector3<double> d = staged[column].position - position;
      const double inverse = rsqrt(dot(d, d) + softening_squared);
      const double term = staged[column].mass * inverse;
      sums += {term, term * inverse, term * inverse * inverse};
    }
    total += sums;
  }
  if (row < task.row_count) of_rows[row] += total;
}

struct Accumulate {
  Acceleration* to;
  const Acceleration* from;
  __device__ void operator()(Index body) const { to[body] += from[body]; }
};

template <class Real>
class GpuGravity final : public Gravity<Real> {
 public:
  GpuGravity(Device& device, double softening)
      : device_(CudaDevice::of(device)), softening_squared_(softening * softening) {}

  void add_forces(Pairs<Real> pairs, View<Acceleration> of_rows, View<Acceleration> of_columns) override {
    if (pairs.empty()) return;
    const ForceTask<Real> task = task_for(pairs, of_rows, of_columns);
    const int share = units_per_warp(task.units());
    for (Index first = 0; first < task.units(); first += units_per_launch) {
      const Range units = intersect({first, first + units_per_launch}, {0, task.units()});
      pair_forces<<<ceil_div(units.size(), share), warp_size, 0, device_.stream()>>>(task, units, share);
      check_launch("pair_forces");
    }
  }

  void add_potentials(Pairs<Real> pairs, View<Potentials> of_rows) override {
    if (pairs.empty()) return;
    const int blocks = narrow<int>(ceil_div(pairs.rows.size(), potential_tile));
    pair_potentials<<<blocks, potential_tile, 0, device_.stream()>>>(task_for(pairs, {}, {}),
                                                                     softening_squared_, of_rows.address());
    check_launch("pair_potentials");
  }

  void accumulate(View<Acceleration> to, View<const Acceleration> from) override {
    for_each_body(device_, "accumulate", to.size(), Accumulate{to.address(), from.address()});
  }

  std::string name() const override { return "third law, CUDA"; }

 private:
  ForceTask<Real> task_for(Pairs<Real> pairs, View<Acceleration> of_rows,
                           View<Acceleration> of_columns) const {
    return {.rows = pairs.rows.address(),
            .columns = pairs.columns.address(),
            .of_rows = of_rows.address(),
            .of_columns = of_columns.address(),
            .row_count = pairs.rows.size(),
            .column_count = pairs.columns.size(),
            .triangle = pairs.triangle,
            .softening_squared = static_cast<Real>(softening_squared_)};
  }

  /// Fills a whole number of waves. Warps stay short-lived, so NCCL's kernels soon find room beside them.
  int units_per_warp(Index units) const {
    const Index resident = Index{device_.properties().multiProcessorCount} * warps_per_multiprocessor<Real>;
    const Index waves = ceil_div(units, resident * most_units_per_warp);
    return static_cast<int>(ceil_div(units, resident * waves));
  }

  CudaDevice& device_;
  double softening_squared_;
};

}  // namespace

template <class Real>
std::unique_ptr<Gravity<Real>> make_gpu_gravity(Device& device, double softening) {
  return std::make_unique<GpuGravity<Real>>(device, softening);
}

template std::unique_ptr<Gravity<double>> make_gpu_gravity(Device&, double);
template std::unique_ptr<Gravity<float>> make_gpu_gravity(Device&, double);

}  // namespace scalelab::nbody

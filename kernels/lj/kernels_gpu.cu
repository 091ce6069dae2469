#include "kernels/lj/kernels_on.hpp"
#include "kernels/lj/quad_lists.cuh"

namespace scalelab::lj {
namespace {

/// The atoms of a large block share more of their neighbours in the cache.
constexpr int force_threads = 512;

__device__ Vec3<float> fetch(const Position<float>* position) {
  const float4 all = __ldg(reinterpret_cast<const float4*>(position));
  return {all.x, all.y, all.z};
}

__device__ Vec3<double> fetch(const Position<double>* position) {
  const double2 xy = __ldg(reinterpret_cast<const double2*>(position));
  return {xy.x, xy.y, __ldg(&position->at.z)};
}

/// Within one unit in the last place, without the branches that a division spends on denormal numbers.
__device__ float reciprocal(float value) {
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

/// The hardware gives 20 bits, and one step of third order the rest.
__device__ double reciprocal(double value) {
  double guess;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(value));
  const double error = fma(-value, guess, 1.0);
  return fma(guess, fma(error, error, error), guess);
}

template <class Real>
struct Pairs {
  QuadLists lists;
  const Position<Real>* slots;
  Real cutoff_squared;

  /// Calls `visit` for each quad, with the vectors from its four neighbours to the atom.
  template <class Visit>
  __device__ void for_each_quad(Index atom, const Visit& visit) const {
    const Vec3<Real> at = fetch(slots + atom);
    const uint4* next = lists.first_quad(atom);
    int left = lists.lengths[atom];
    // Lists are read once, and must not push the positions out of the cache.
    uint4 quad = left > 0 ? __ldcs(next) : uint4{};
#pragma unroll 1
    for (; left > 0; --left) {
      const Vec3<Real> apart[4] = {at - fetch(slots + quad.x), at - fetch(slots + quad.y),
                                   at - fetch(slots + quad.z), at - fetch(slots + quad.w)};
      next += warp_lanes;
      if (left > 1) quad = __ldcs(next);
      visit(apart);
    }
  }

  /// Zero beyond the cutoff.
  __device__ Real inverse_square(const Vec3<Real>& apart) const {
    const Real squared = apart.squared();
    const Real inverse = reciprocal(squared);
    return squared < cutoff_squared ? inverse : 0;
  }
};

template <class Real>
__global__ void __launch_bounds__(force_threads, 2)
    accelerate_atoms(Pairs<Real> pairs, Range atoms, Vec3<Real>* accelerations, Vec3<Real>* velocities,
                     Real kick) {
  const Index atom = atoms.begin + thread_index();
  if (atom >= atoms.end) return;
  Vec3<double> sum{};
  pairs.for_each_quad(atom, [&](const Vec3<Real>(&quad)[4]) {
    Vec3<Real> part{};
#pragma unroll
    for (const Vec3<Real>& apart : quad) {
      const Real inverse2 = pairs.inverse_square(apart);
      const Real inverse4 = inverse2 * inverse2;
      // The force over r is 48 (r^-6 - 1/2) r^-8.
      part = part + apart * ((inverse4 * inverse2 - Real{0.5}) * (inverse4 * inverse4));
    }
    sum = sum + part.template as<double>();
  });
  const Vec3<Real> acceleration = (sum * 48).as<Real>();
  accelerations[atom] = acceleration;
  velocities[atom] = velocities[atom] + acceleration * kick;
}

template <class Real>
struct FindEnergy {
  Pairs<Real> pairs;
  double* energies;

  __device__ void operator()(Index atom) const {
    double sum = 0;
    pairs.for_each_quad(atom, [&](const Vec3<Real>(&quad)[4]) {
#pragma unroll
      for (const Vec3<Real>& apart : quad) {
        const Real inverse2 = pairs.inverse_square(apart);
        const Real inverse6 = inverse2 * inverse2 * inverse2;
        sum += inverse6 * inverse6 - inverse6;
      }
    });
    energies[atom] = 2 * sum;
  }
};

template <class Real>
class GpuKernels final : public KernelsOn<Real, GpuLoops> {
 public:
  using Positions = View<const Position<Real>>;

  GpuKernels(Device& device, const PairSpace& space)
      : KernelsOn<Real, GpuLoops>(device, space),
        device_(device),
        space_(space),
        room_(narrow<int>(list_room(space.expected_neighbours()) / 4)),
        binned_(device),
        quads_(device),
        lengths_(device),
        needed_(device, 1) {}

  std::string name() const override { return "full lists, CUDA"; }

  void accelerate(Range range, Positions slots, View<Vec3<Real>> accelerations, View<Vec3<Real>> velocities,
                  double kick) override {
    if (range.empty()) return;
    accelerate_atoms<<<blocks_for(range.size(), force_threads), force_threads, 0, this->loops().stream()>>>(
        pairs(slots), range, accelerations.address(), velocities.address(), static_cast<Real>(kick));
    check_launch("accelerate_atoms");
  }

  void find_energies(Positions slots, View<double> energies) override {
    this->loops().for_each(energies.size(), FindEnergy<Real>{pairs(slots), energies.address()});
  }

 private:
  QuadLists lists() { return {quads_.view().address(), lengths_.view().address(), room_}; }
  Pairs<Real> pairs(Positions slots) {
    return {lists(), slots.address(), static_cast<Real>(space_.cutoff * space_.cutoff)};
  }

  /// Returns the room that the longest list needs, or 0 if all fit.
  int try_lists(const Candidates& candidates, Index owned) {
    quads_.resize(round_up(owned, warp_lanes) * room_);
    lengths_.resize(owned);
    fill_zero(device_, needed_.view());
    fill_lists<<<blocks_for(owned, list_threads), list_threads, 0, this->loops().stream()>>>(
        candidates, owned, lists(), needed_.view().address());
    check_launch("fill_lists");
    int needed = 0;
    download(device_, std::span(&needed, 1), needed_.view());
    return needed;
  }

  void list_neighbours(const Bins& bins, Index owned) override {
    if (owned == 0) return;
    const Index count = bins.order.size();
    float4* binned = binned_.resize(count).address();
    this->loops().for_each(count, BinAnchor{bins.anchors.address(), bins.order.address(), binned});
    const Candidates candidates{bins.grid,
                                bins.anchors.address(),
                                binned,
                                bins.starts.address(),
                                static_cast<float>(space_.reach),
                                static_cast<Slot>(count)};
    const int needed = try_lists(candidates, owned);
    if (needed == 0) return;
    room_ = needed + needed / 8;
    try_lists(candidates, owned);
  }

  Device& device_;
  PairSpace space_;
  int room_;
  GrowingBuffer<float4> binned_;
  GrowingBuffer<uint4> quads_;
  GrowingBuffer<int> lengths_;
  Buffer<int> needed_;
};

}  // namespace

template <class Real>
std::unique_ptr<Kernels<Real>> make_gpu_kernels(Device& device, const PairSpace& space) {
  return std::make_unique<GpuKernels<Real>>(device, space);
}

template std::unique_ptr<Kernels<double>> make_gpu_kernels(Device&, const PairSpace&);
template std::unique_ptr<Kernels<float>> make_gpu_kernels(Device&, const PairSpace&);

}  // namespace scalelab::lj

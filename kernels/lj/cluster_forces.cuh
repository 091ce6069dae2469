#pragma once

#include <type_traits>

#include "kernels/lj/cluster_lists.cuh"

// The GPU's kernel for sums over pairs: forces, and energies.

namespace scalelab::lj {

__device__ inline Vec3<float> fetch(const Position<float>* position) {
  const float4 all = __ldg(reinterpret_cast<const float4*>(position));
  return {all.x, all.y, all.z};
}

__device__ inline Vec3<double> fetch(const Position<double>* position) {
  const double2 xy = __ldg(reinterpret_cast<const double2*>(position));
  return {xy.x, xy.y, __ldg(&position->at.z)};
}

/// The result is within one unit in the last place. A division would spend branches on denormal numbers.
__device__ inline float reciprocal(float value) {
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

/// The hardware gives 20 bits, and one step of third order the rest.
__device__ inline double reciprocal(double value) {
  double guess;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(value));
  const double error = fma(-value, guess, 1.0);
  return fma(guess, fma(error, error, error), guess);
}

/// Adds a * b to `sum` if `wanted`, in one predicated instruction. Given an `if`, nvcc branches.
__device__ inline void add_product_if(bool wanted, float a, float b, float& sum) {
  asm("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p fma.rn.f32 %0, %2, %3, %0; }"
      : "+f"(sum)
      : "r"(int{wanted}), "f"(a), "f"(b));
}

/// Arithmetic bounds f64, and choosing an operand takes none.
__device__ inline void add_product_if(bool wanted, double a, double b, double& sum) {
  sum = fma(a, wanted ? b : 0, sum);
}

template <class Real>
struct ForceTerm {
  using Part = Vec3<Real>;
  using Total = Vec3<double>;
  Vec3<Real>* accelerations;

  __device__ static void add_if(bool wanted, const Vec3<Real>& apart, Real inverse2, Part& part) {
    const Real inverse4 = inverse2 * inverse2;
    // The force over r is 48 (r^-6 - 1/2) r^-8.
    const Real factor = (inverse4 * inverse2 - Real{0.5}) * (inverse4 * inverse4);
    add_product_if(wanted, apart.x, factor, part.x);
    add_product_if(wanted, apart.y, factor, part.y);
    add_product_if(wanted, apart.z, factor, part.z);
  }
  __device__ static Total widen(const Part& part) { return part.template as<double>(); }
  __device__ void store(Index atom, const Total& sum) const { accelerations[atom] = (sum * 48).as<Real>(); }
};

template <class Real>
struct EnergyTerm {
  using Part = double;
  using Total = double;
  double* energies;

  __device__ static void add_if(bool wanted, const Vec3<Real>& /*apart*/, Real inverse2, Part& part) {
    const Real inverse6 = inverse2 * inverse2 * inverse2;
    if (wanted) part += inverse6 * inverse6 - inverse6;
  }
  __device__ static Total widen(Part part) { return part; }
  __device__ void store(Index atom, Total sum) const { energies[atom] = 2 * sum; }
};

/// A thread belongs to one atom, but pairs its share of the cluster's list with all four. Its k-th partial
/// sum is for the atom of lane ^ k, so that the four can swap them without indexing registers.
///
/// A cluster may have several such *teams* of four, which take its rounds in turn.
template <class Real, class Term, int teams>
struct SumPairs {
  static constexpr int threads = 128;
  static constexpr int resident_blocks = std::is_same_v<typename Term::Part, Vec3<float>> ? 8 : 4;

  ClusterLists lists;
  const Position<Real>* slots;
  Index owned;
  Index spare;
  Real cutoff_squared;
  Range atoms;
  Term term;

  __device__ void add_pair(const Vec3<Real>& apart, typename Term::Part& part) const {
    const Real squared = apart.squared();
    Term::add_if(squared < cutoff_squared, apart, reciprocal(squared), part);
  }

  __device__ void operator()() const {
    const Index cluster = atoms.begin / cluster_atoms + thread_index() / (cluster_atoms * teams);
    const Index atom = cluster * cluster_atoms + threadIdx.x % cluster_atoms;
    const int team = threadIdx.x / cluster_atoms % teams;
    // Threads without an atom stay for the shuffles.
    int left = (cluster * cluster_atoms < atoms.end ? lists.lengths[cluster] : 0) - team;
    const Vec3<Real> own = fetch(slots + (atom < owned ? atom : spare));
    const uint4* next = lists.first_quad(atom) + team * warp_lanes;
    // Lists are read once, and must not push the positions out of the cache.
    uint4 quad = left > 0 ? __ldcs(next) : uint4{};

    Vec3<Real> at[cluster_atoms] = {own};
    typename Term::Part parts[cluster_atoms] = {};
#pragma unroll
    for (int k = 1; k < cluster_atoms; ++k) {
      at[k] = shuffle(own, lane_index() ^ k);
      if (team == 0) add_pair(own - at[k], parts[0]);
    }

#pragma unroll 1
    for (; left > 0; left -= teams) {
      const Vec3<Real> others[4] = {fetch(slots + quad.x), fetch(slots + quad.y), fetch(slots + quad.z),
                                    fetch(slots + quad.w)};
      next += teams * warp_lanes;
      if (left > teams) quad = __ldcs(next);
#pragma unroll
      for (const Vec3<Real>& other : others) {
#pragma unroll
        for (int k = 0; k < cluster_atoms; ++k) add_pair(at[k] - other, parts[k]);
      }
    }

#pragma unroll
    for (int distance = cluster_atoms; distance < cluster_atoms * teams; distance *= 2) {
#pragma unroll
      for (auto& part : parts) part = part + shuffle(part, lane_index() ^ distance);
    }
    typename Term::Total sum{};
#pragma unroll
    for (int k = 0; k < cluster_atoms; ++k) sum = sum + Term::widen(shuffle(parts[k], lane_index() ^ k));
    if (team == 0 && atoms.contains(atom)) term.store(atom, sum);
  }
};

}  // namespace scalelab::lj

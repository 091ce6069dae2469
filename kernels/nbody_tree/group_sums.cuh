#pragma once

#include "kernels/nbody_tree/cells.hpp"
#include "kernels/nbody_tree/warp_lanes.cuh"

// A warp adds *sources*, which are far cells and near bodies, to the bodies of a group. Its lanes form
// *squads*, each of which holds all the bodies and takes its share of the sources. With a body to a lane, a
// third of the lanes would idle, since groups are not full.

namespace scalelab::nbody {

/// The hardware's value is within two units in the last place; `rsqrtf` would add steps for subnormals.
__device__ inline float inverse_length(float square) {
  float inverse;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(square));
  return inverse;
}
__device__ inline double inverse_length(double square) { return rsqrt(square); }

/// Smaller squads leave fewer lanes idle, and need more registers.
template <class Real>
inline constexpr int squad_lanes = sizeof(Real) == 4 ? 8 : 16;
template <class Real>
inline constexpr int squads = walk_lanes / squad_lanes<Real>;

template <class Real, bool potential>
class GroupSums {
 public:
  /// `sums` is shared memory for a full group. The sums go on there in float64.
  __device__ GroupSums(const PointMass<Real>* bodies, int count, Real softening_squared,
                       Vector3<double>* sums)
      : count_(count), softening_squared_(softening_squared), sums_(sums) {
#pragma unroll
    for (int k = 0; k < held; ++k) {
      positions_[k] = bodies[min(body(k), count - 1)].position;
      if (owns_sum(k)) sums[body(k)] = {};
    }
  }

  /// Each lane takes `at_once` sources at a time, and if that is more than one, `count` must share out
  /// evenly. If `members`, the sources are the group itself, and each body leaves itself out.
  template <int at_once, bool members = false, class Source>
  __device__ void meet(const Source* sources, int count) {
    begin_batch(count);
#pragma unroll 1
    for (int j = squad(); j < count; j += at_once * squads<Real>) {
      Source taken[at_once];
#pragma unroll
      for (int i = 0; i < at_once; ++i) taken[i] = sources[j + i * squads<Real>];
        // Groups of all sizes share this code. A loop for each size would not fit the instruction cache.
#pragma unroll
      for (int k = 0; k < held; ++k) {
        if (k >= held / 4 && k * squad_lanes<Real> >= count_) break;
#pragma unroll
        for (const Source& source : taken) {
          if (!members || j != body(k)) add(k, source);
        }
      }
    }
    if (members) --terms_;
  }

  /// Completes the sums, and returns how many terms each has.
  __device__ Interactions finish() {
    carry_over();
    return terms_;
  }

 private:
  static constexpr int held = gpu_tree.largest_group / squad_lanes<Real>;

  static __device__ int squad() { return own_lane() / squad_lanes<Real>; }
  /// Where this lane's k-th body is in the group.
  static __device__ int body(int k) { return k * squad_lanes<Real> + own_lane() % squad_lanes<Real>; }
  static __device__ bool owns_sum(int k) { return k % squads<Real> == squad(); }

  __device__ Real inverse_distance(Vector3<Real> d) const {
    return inverse_length(fma(d.z, d.z, fma(d.y, d.y, fma(d.x, d.x, softening_squared_))));
  }

  /// Multipole states these formulas.
  __device__ void add(int k, const Multipole<Real>& pole) {
    const Vector3<Real> d = pole.centre - positions_[k];
    const Real inverse = inverse_distance(d);
    const Real inverse_square = inverse * inverse;
    const Vector3<Real> e = inverse_square * d;
    const Vector3<Real> qe = pole.quadrupole.times(e);
    if constexpr (potential) {
      parts_[k].x += pole.mass * inverse * (1 - pole.half_trace / 3 * inverse_square + dot(e, qe) / 2);
    } else {
      const Real radial = 1 - pole.half_trace * inverse_square + Real{2.5} * dot(e, qe);
      parts_[k] += pole.mass * inverse * inverse_square * (radial * d - qe);
    }
  }

  __device__ void add(int k, const PointMass<Real>& source) {
    const Vector3<Real> d = source.position - positions_[k];
    const Real inverse = inverse_distance(d);
    if constexpr (potential) {
      parts_[k].x += source.mass * inverse;
    } else {
      parts_[k] += source.mass * inverse * (inverse * inverse) * d;
    }
  }

  __device__ void begin_batch(unsigned sources) {
    const int added = (sources + squads<Real> - 1) / squads<Real>;
    // Joining the squads adds up to three terms.
    if (part_terms_ + added > longest_tree_sum - 3) carry_over();
    part_terms_ += added;
    terms_ += sources;
  }

  /// Moves the squads' parts to the float64 sums.
  __device__ void carry_over() {
    const auto joined = [](Real part) {
      for (int step = squad_lanes<Real>; step < walk_lanes; step *= 2)
        part += __shfl_xor_sync(whole_warp, part, step);
      return part;
    };
    Vector3<Real> owned{};
#pragma unroll
    for (int k = 0; k < held; ++k) {
      const Vector3<Real> all{joined(parts_[k].x), joined(parts_[k].y), joined(parts_[k].z)};
      parts_[k] = {};
      if (owns_sum(k)) owned = all;
      // By now each lane has picked the body of its own number among the last 32.
      if ((k + 1) % squads<Real> == 0)
        sums_[k / squads<Real> * walk_lanes + own_lane()] += owned.template as<double>();
    }
    part_terms_ = 0;
  }

  int count_;
  Real softening_squared_;
  Vector3<double>* sums_;
  Vector3<Real> positions_[held];
  Vector3<Real> parts_[held]{};
  int part_terms_ = 0;
  Interactions terms_ = 0;
};

}  // namespace scalelab::nbody

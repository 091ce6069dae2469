#include "kernels/nbody_tree/leaf_walk.hpp"

#include <array>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nbody_tree/leaf_walk.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/nbody/inverse_power_simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace scalelab::nbody {  // NOLINT(modernize-concat-nested-namespaces)
namespace HWY_NAMESPACE {

/// The leaf's bodies lie across the lanes. What they meet is collected in batches, and each batch passes
/// every vector of bodies.
template <class Real, bool potential>
class LeafWalk {
 public:
  LeafWalk(const Walk<Real>& walk, Index leaf)
      : walk_(walk), leaf_(walk.own_cells + leaf), box_(walk.own_extents[leaf].box) {
    for (int i = 0; i < padded_leaf; ++i) {
      const Vector3<Real> position = walk.own_bodies[leaf_->first + std::min(i, leaf_->count - 1)].position;
      x_[i] = position.x;
      y_[i] = position.y;
      z_[i] = position.z;
    }
  }

  void run() {
    for (Index tree = 0; tree < walk_.trees; ++tree)
      descend(walk_.cells + walk_.starts[tree].cells, walk_.bodies + walk_.starts[tree].bodies);
    meet_cells();
    meet_bodies<false>();
    for (int i = 0; i < leaf_->count; ++i) walk_.add_to(leaf_->first + i, sums_[i], terms_);
  }

 private:
  // Scalable vectors cannot be members of a struct, so x, y and z go one by one.
  using V = Vec<Real>;
  static constexpr int most_lanes = HWY_MAX_BYTES / sizeof(Real);
  static constexpr int padded_leaf = std::max(largest_leaf, most_lanes);

  HWY_INLINE void descend(const Cell<Real>* cells, const PointMass<Real>* bodies) {
    std::array<const Cell<Real>*, most_tree_levels * most_children> opened;
    int waiting = 0;
    const auto visit = [&](const Cell<Real>* first, int count) HWY_ATTR {
      if (cell_count_ + count > longest_tree_sum) meet_cells();
      // Without a branch, which no CPU could predict.
      int far_count = cell_count_;
      for (const Cell<Real>* cell = first; cell < first + count; ++cell) {
        const int is_far = static_cast<int>(cell->is_far_from(box_));
        far_cells_[far_count] = &cell->pole;
        opened[waiting] = cell;
        far_count += is_far;
        waiting += 1 - is_far;
      }
      cell_count_ = far_count;
    };
    visit(cells, 1);
    while (waiting > 0) {
      const Cell<Real>* cell = opened[--waiting];
      if (cell->is_leaf) {
        add_bodies(bodies + cell->first, cell->count, cell == leaf_);
      } else {
        visit(cells + cell->first, cell->count);
      }
    }
  }

  HWY_INLINE void add_bodies(const PointMass<Real>* bodies, int count, bool are_own) {
    if (are_own || body_count_ + count > longest_tree_sum) meet_bodies<false>();
    std::copy_n(bodies, count, near_bodies_.begin() + body_count_);
    body_count_ += count;
    if (are_own) meet_bodies<true>();
  }

  /// If `own`, the batch is the leaf itself, and each body leaves itself out.
  template <bool own>
  HWY_NOINLINE void meet_bodies() {
    const Tag<Real> d;
    const int lanes = static_cast<int>(hn::Lanes(d));
    const int count = std::exchange(body_count_, 0);
    const auto position_of = [&](int j) { return near_bodies_[j].position; };
    for (int i = 0; i < leaf_->count; i += lanes) {
      sweep<potential ? 1 : 3>(i, count, position_of, [&](int j, V inverse, V& ax, V& ay, V& az) HWY_ATTR {
        if constexpr (own)
          inverse = hn::IfThenZeroElse(
              hn::Eq(hn::Iota(d, static_cast<Real>(i)), hn::Set(d, static_cast<Real>(j))), inverse);
        add_body(near_bodies_[j], i, inverse, ax, ay, az);
      });
    }
    terms_ += own ? count - 1 : count;
  }

  HWY_NOINLINE void meet_cells() {
    const int lanes = static_cast<int>(hn::Lanes(Tag<Real>()));
    const int count = std::exchange(cell_count_, 0);
    const auto position_of = [&](int j) { return far_cells_[j]->centre; };
    for (int i = 0; i < leaf_->count; i += lanes) {
      sweep<1>(i, count, position_of, [&](int j, V inverse, V& ax, V& ay, V& az) HWY_ATTR {
        add_cell(*far_cells_[j], i, inverse, ax, ay, az);
      });
    }
    terms_ += count;
  }

  /// Adds `count` sources to the vector of bodies at `i`. Each one's s^-power is begun several sources ahead,
  /// so that its long chain runs beside the others' arithmetic and does not stall it.
  template <int power, class Position, class Add>
  HWY_INLINE void sweep(int i, int count, Position position_of, Add add) {
    constexpr int ahead = 12;
    const Tag<Real> d;
    HWY_ALIGN Real inverses[longest_tree_sum * most_lanes];
    const V softening_squared = hn::Set(d, walk_.softening_squared);
    const auto begin = [&](int j) HWY_ATTR {
      const Vector3<Real> position = position_of(j);
      const V dx = hn::Sub(hn::Set(d, position.x), hn::Load(d, x_ + i));
      const V dy = hn::Sub(hn::Set(d, position.y), hn::Load(d, y_ + i));
      const V dz = hn::Sub(hn::Set(d, position.z), hn::Load(d, z_ + i));
      const V square = hn::MulAdd(dz, dz, hn::MulAdd(dy, dy, hn::MulAdd(dx, dx, softening_squared)));
      hn::Store(inverse_power<Real, power>(square), d, inverses + j * hn::Lanes(d));
    };
    V ax = hn::Zero(d);
    V ay = ax;
    V az = ax;
    for (int j = 0; j < std::min(ahead, count); ++j) begin(j);
    for (int j = 0; j < count; ++j) {
      if (j + ahead < count) begin(j + ahead);
      add(j, hn::Load(d, inverses + j * hn::Lanes(d)), ax, ay, az);
    }
    add_to_sums(i, ax, ay, az);
  }

  HWY_INLINE void add_body(const PointMass<Real>& body, int i, V inverse, V& ax, V& ay, V& az) const {
    const Tag<Real> d;
    const V weight = hn::Mul(inverse, hn::Set(d, body.mass));
    if constexpr (potential) {
      ax = hn::Add(ax, weight);
    } else {
      ax = hn::MulAdd(weight, hn::Sub(hn::Set(d, body.position.x), hn::Load(d, x_ + i)), ax);
      ay = hn::MulAdd(weight, hn::Sub(hn::Set(d, body.position.y), hn::Load(d, y_ + i)), ay);
      az = hn::MulAdd(weight, hn::Sub(hn::Set(d, body.position.z), hn::Load(d, z_ + i)), az);
    }
  }

  /// The formulas of Multipole.
  HWY_INLINE void add_cell(const Multipole<Real>& pole, int i, V inverse, V& ax, V& ay, V& az) const {
    const Tag<Real> d;
    const V dx = hn::Sub(hn::Set(d, pole.centre.x), hn::Load(d, x_ + i));
    const V dy = hn::Sub(hn::Set(d, pole.centre.y), hn::Load(d, y_ + i));
    const V dz = hn::Sub(hn::Set(d, pole.centre.z), hn::Load(d, z_ + i));
    const V inverse_square = hn::Mul(inverse, inverse);
    const V ex = hn::Mul(dx, inverse_square);
    const V ey = hn::Mul(dy, inverse_square);
    const V ez = hn::Mul(dz, inverse_square);
    const Symmetric<Real>& q = pole.quadrupole;
    const V qx = dot_of(hn::Set(d, q.xx), hn::Set(d, q.xy), hn::Set(d, q.xz), ex, ey, ez);
    const V qy = dot_of(hn::Set(d, q.xy), hn::Set(d, q.yy), hn::Set(d, q.yz), ex, ey, ez);
    const V qz = dot_of(hn::Set(d, q.xz), hn::Set(d, q.yz), hn::Set(d, q.zz), ex, ey, ez);
    const V trace = hn::Set(d, potential ? pole.half_trace / 3 : pole.half_trace);
    const V radial = hn::MulAdd(hn::Set(d, potential ? Real{0.5} : Real{2.5}), dot_of(qx, qy, qz, ex, ey, ez),
                                hn::NegMulAdd(trace, inverse_square, hn::Set(d, 1)));
    const V monopole = hn::Mul(hn::Set(d, pole.mass), inverse);
    if constexpr (potential) {
      ax = hn::MulAdd(monopole, radial, ax);
    } else {
      const V weight = hn::Mul(monopole, inverse_square);
      ax = hn::MulAdd(weight, hn::MulSub(radial, dx, qx), ax);
      ay = hn::MulAdd(weight, hn::MulSub(radial, dy, qy), ay);
      az = hn::MulAdd(weight, hn::MulSub(radial, dz, qz), az);
    }
  }

  static HWY_INLINE V dot_of(V ax, V ay, V az, V bx, V by, V bz) {
    return hn::MulAdd(az, bz, hn::MulAdd(ay, by, hn::Mul(ax, bx)));
  }

  HWY_INLINE void add_to_sums(int i, V ax, V ay, V az) {
    const Tag<Real> d;
    HWY_ALIGN Real parts[3][most_lanes];
    hn::Store(ax, d, parts[0]);
    hn::Store(ay, d, parts[1]);
    hn::Store(az, d, parts[2]);
    for (std::size_t lane = 0; lane < hn::Lanes(d); ++lane)
      sums_[i + lane] += Vector3<double>{parts[0][lane], parts[1][lane], parts[2][lane]};
  }

  HWY_ALIGN Real x_[padded_leaf], y_[padded_leaf], z_[padded_leaf];
  std::array<Vector3<double>, padded_leaf> sums_{};
  std::array<PointMass<Real>, longest_tree_sum> near_bodies_;
  std::array<const Multipole<Real>*, longest_tree_sum> far_cells_;
  const Walk<Real>& walk_;
  const Cell<Real>* leaf_;
  Box<Real> box_;
  int body_count_ = 0;
  int cell_count_ = 0;
  Index terms_ = 0;
};

template <class Real>
void walk_one_leaf(const Walk<Real>& walk, Index leaf) {
  if (walk.potentials != nullptr) return LeafWalk<Real, true>(walk, leaf).run();
  LeafWalk<Real, false>(walk, leaf).run();
}

// Highway 1.0 dispatches no templates.
void walk_leaf_f64(const Walk<double>& walk, Index leaf) { walk_one_leaf(walk, leaf); }
void walk_leaf_f32(const Walk<float>& walk, Index leaf) { walk_one_leaf(walk, leaf); }

}  // namespace HWY_NAMESPACE
}  // namespace scalelab::nbody
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scalelab::nbody {

HWY_EXPORT(walk_leaf_f64);
HWY_EXPORT(walk_leaf_f32);

void walk_leaf(const Walk<double>& walk, Index leaf) { HWY_DYNAMIC_DISPATCH(walk_leaf_f64)(walk, leaf); }
void walk_leaf(const Walk<float>& walk, Index leaf) { HWY_DYNAMIC_DISPATCH(walk_leaf_f32)(walk, leaf); }

}  // namespace scalelab::nbody
#endif

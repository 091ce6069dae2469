#include "kernels/nbody_tree/group_walk.hpp"

#include <array>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nbody_tree/group_walk.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/nbody/inverse_power_simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace scalelab::nbody {  // NOLINT(modernize-concat-nested-namespaces)
namespace HWY_NAMESPACE {

static_assert(cpu_tree.most_children() == 2);

/// What the group meets is collected in batches, which lie across the lanes, and each of its bodies passes
/// over each batch. So no lane idles, whatever the size of the group.
template <class Real, bool potential>
class GroupWalk {
 public:
  GroupWalk(const Walk<Real>& walk, Index group)
      : walk_(walk),
        extent_(walk.own_extents[group]),
        members_(walk.own_bodies + extent_.bodies.begin, extent_.bodies.size()) {}

  void run() {
    descend(walk_.cells, walk_.bodies);
    meet<Source::cell>(cells_);
    meet<Source::body>(bodies_);
    if (walk_.bodies == walk_.own_bodies) {
      for (const PointMass<Real>& member : members_)
        bodies_.set(bodies_.count++, member.position, member.mass);
      meet<Source::member>(bodies_);
    }
    for (Index i = 0; i < std::ssize(members_); ++i)
      walk_.add_to(extent_.bodies.begin + i, sums_[i], terms_, AddPlainly{});
  }

 private:
  // Scalable vectors cannot be members of a struct, so x, y and z go one by one.
  using V = Vec<Real>;
  enum class Source { cell, body, member };

  /// Small enough that a batch of cells stays in the first cache.
  static constexpr int longest_batch = 1536 / sizeof(Real);
  static_assert(cpu_tree.largest_group <= longest_tree_sum / 2 && longest_tree_sum / 2 <= longest_batch);
  /// Opened cells whose children are tested together, so that no test waits for another.
  static constexpr int turn = 16;

  using Column = Real[longest_batch];

  struct HWY_ALIGN_MAX Batch {
    Column x, y, z, mass;
    int count = 0;

    void set(int j, Vector3<Real> position, Real its_mass) {
      x[j] = position.x;
      y[j] = position.y;
      z[j] = position.z;
      mass[j] = its_mass;
    }
  };

  /// The second moments of the batch of cells.
  struct HWY_ALIGN_MAX Moments {
    Column xx, xy, xz, yy, yz, zz, half_trace;

    void set(int j, const Symmetric<Real>& q, Real its_half_trace) {
      xx[j] = q.xx;
      xy[j] = q.xy;
      xz[j] = q.xz;
      yy[j] = q.yy;
      yz[j] = q.yz;
      zz[j] = q.zz;
      half_trace[j] = its_half_trace;
    }
  };

  /// The vector from one member to each source of a batch, and an inverse power of its softened length.
  struct HWY_ALIGN_MAX Separations {
    Column x, y, z, inverse;
  };

  static HWY_INLINE int lanes() { return static_cast<int>(hn::Lanes(Tag<Real>())); }
  /// A lane adds up at most half of the longest sum, which leaves room for joining the lanes.
  static HWY_INLINE int capacity() { return std::min(longest_batch, longest_tree_sum / 2 * lanes()); }
  static HWY_INLINE V load(const Column& column, int j) { return hn::Load(Tag<Real>(), column + j); }
  static HWY_INLINE V all(Real value) { return hn::Set(Tag<Real>(), value); }

  HWY_INLINE void descend(const Cell<Real>* cells, const PointMass<Real>* bodies) {
    // The first children of opened cells, deeper ones on top. A level gains entries only in a turn that takes
    // all that it had, so it never has more than a turn adds.
    std::array<int, 2 * turn*(most_top_levels + most_levels)> opened;
    std::array<const Cell<Real>*, 2 * turn> far;
    std::array<const Cell<Real>*, 2 * turn> leaves;
    int waiting = 0;
    int far_count = 0;
    int leaf_count = 0;
    const Box<Real> box = extent_.box;
    // Without a branch, which no CPU could predict.
    const auto test = [&](const Cell<Real>* cell) HWY_ATTR {
      const int is_far = static_cast<int>(cell->is_far_from(box));
      const int is_leaf = static_cast<int>(cell->is_leaf);
      far[far_count] = cell;
      leaves[leaf_count] = cell;
      opened[waiting] = cell->first;
      far_count += is_far;
      leaf_count += is_leaf & ~is_far;
      waiting += 1 - (is_far | is_leaf);
    };

    test(cells);
    while (true) {
      for (int k = 0; k < far_count; ++k) add_cell(far[k]->pole);
      for (int k = 0; k < leaf_count; ++k) add_leaf(bodies + leaves[k]->first, leaves[k]->count);
      if (waiting == 0) return;
      far_count = leaf_count = 0;

      std::array<int, turn> taken;
      const int count = std::min(waiting, turn);
      waiting -= count;
      std::copy_n(opened.begin() + waiting, turn, taken.begin());
      for (int k = 0; k < count; ++k) {
        test(cells + taken[k]);
        test(cells + taken[k] + 1);
      }
    }
  }

  HWY_INLINE void add_cell(const Multipole<Real>& pole) {
    if (cells_.count == capacity()) meet<Source::cell>(cells_);
    moments_.set(cells_.count, pole.quadrupole, potential ? pole.half_trace / 3 : pole.half_trace);
    cells_.set(cells_.count++, pole.centre, pole.mass);
  }

  /// The group's own leaves are always opened, and left for the end.
  HWY_INLINE void add_leaf(const PointMass<Real>* first, int count) {
    if (walk_.bodies == walk_.own_bodies && extent_.bodies.contains(first - walk_.own_bodies)) return;
    if (bodies_.count + count > capacity()) meet<Source::body>(bodies_);
    for (int k = 0; k < count; ++k) bodies_.set(bodies_.count + k, first[k].position, first[k].mass);
    bodies_.count += count;
  }

  /// Adds a batch to every member, and empties it.
  template <Source source>
  HWY_NOINLINE void meet(Batch& batch) {
    const int count = std::exchange(batch.count, 0);
    if (count == 0) return;
    terms_ += source == Source::member ? count - 1 : count;
    // Massless copies of the first source fill the last vector.
    for (int j = count; j % lanes() != 0; ++j) {
      batch.set(j, {batch.x[0], batch.y[0], batch.z[0]}, 0);
      if (source == Source::cell) moments_.set(j, {}, 0);
    }

    // An inverse root is a long chain, so those of the next member run beside the arithmetic of this one.
    const Real softening_squared = walk_.softening_squared;
    for (int j = 0; j < count; j += lanes())
      separate<source>(batch, j, members_[0].position, softening_squared);
    for (Index i = 0; i < std::ssize(members_); ++i) {
      const Vector3<Real> next = members_[std::min(i + 1, std::ssize(members_) - 1)].position;
      if constexpr (source == Source::member) {
        apart_.inverse[i] = 0;
        for (int j = count; j % lanes() != 0; ++j) apart_.inverse[j] = 0;
      }
      V ax = all(0);
      V ay = ax;
      V az = ax;
      for (int j = 0; j < count; j += lanes()) {
        source == Source::cell ? pull_of_cells(j, ax, ay, az) : pull_of_bodies(j, ax, ay, az);
        separate<source>(batch, j, next, softening_squared);
      }
      sums_[i] += Vector3<double>{sum_of(ax), sum_of(ay), sum_of(az)};
    }
  }

  template <Source source>
  HWY_INLINE void separate(const Batch& batch, int j, Vector3<Real> from, Real softening_squared) {
    constexpr int power = potential || source == Source::cell ? 1 : 3;
    const Tag<Real> d;
    const V dx = hn::Sub(load(batch.x, j), all(from.x));
    const V dy = hn::Sub(load(batch.y, j), all(from.y));
    const V dz = hn::Sub(load(batch.z, j), all(from.z));
    const V square = hn::MulAdd(dz, dz, hn::MulAdd(dy, dy, hn::MulAdd(dx, dx, all(softening_squared))));
    hn::Store(dx, d, apart_.x + j);
    hn::Store(dy, d, apart_.y + j);
    hn::Store(dz, d, apart_.z + j);
    hn::Store(inverse_power<Real, power>(square), d, apart_.inverse + j);
  }

  HWY_INLINE void pull_of_bodies(int j, V& ax, V& ay, V& az) const {
    const V weight = hn::Mul(load(apart_.inverse, j), load(bodies_.mass, j));
    if constexpr (potential) {
      ax = hn::Add(ax, weight);
    } else {
      ax = hn::MulAdd(weight, load(apart_.x, j), ax);
      ay = hn::MulAdd(weight, load(apart_.y, j), ay);
      az = hn::MulAdd(weight, load(apart_.z, j), az);
    }
  }

  /// The formulas of Multipole.
  HWY_INLINE void pull_of_cells(int j, V& ax, V& ay, V& az) const {
    const V inverse = load(apart_.inverse, j);
    const V inverse_square = hn::Mul(inverse, inverse);
    const V ex = hn::Mul(load(apart_.x, j), inverse_square);
    const V ey = hn::Mul(load(apart_.y, j), inverse_square);
    const V ez = hn::Mul(load(apart_.z, j), inverse_square);
    const Moments& q = moments_;
    const V qx = dot_of(load(q.xx, j), load(q.xy, j), load(q.xz, j), ex, ey, ez);
    const V qy = dot_of(load(q.xy, j), load(q.yy, j), load(q.yz, j), ex, ey, ez);
    const V qz = dot_of(load(q.xz, j), load(q.yz, j), load(q.zz, j), ex, ey, ez);
    const V radial = hn::MulAdd(all(potential ? Real{0.5} : Real{2.5}), dot_of(qx, qy, qz, ex, ey, ez),
                                hn::NegMulAdd(load(q.half_trace, j), inverse_square, all(1)));
    const V monopole = hn::Mul(load(cells_.mass, j), inverse);
    if constexpr (potential) {
      ax = hn::MulAdd(monopole, radial, ax);
    } else {
      const V weight = hn::Mul(monopole, inverse_square);
      ax = hn::MulAdd(weight, hn::MulSub(radial, load(apart_.x, j), qx), ax);
      ay = hn::MulAdd(weight, hn::MulSub(radial, load(apart_.y, j), qy), ay);
      az = hn::MulAdd(weight, hn::MulSub(radial, load(apart_.z, j), qz), az);
    }
  }

  static HWY_INLINE V dot_of(V ax, V ay, V az, V bx, V by, V bz) {
    return hn::MulAdd(az, bz, hn::MulAdd(ay, by, hn::Mul(ax, bx)));
  }
  static HWY_INLINE Real sum_of(V parts) { return hn::GetLane(hn::SumOfLanes(Tag<Real>(), parts)); }

  Batch cells_;
  Moments moments_;
  Batch bodies_;
  Separations apart_;
  std::array<Vector3<double>, cpu_tree.largest_group> sums_{};
  const Walk<Real>& walk_;
  const Extent<Real>& extent_;
  std::span<const PointMass<Real>> members_;
  Interactions terms_ = 0;
};

template <class Real>
void walk_one_group(const Walk<Real>& walk, Index group) {
  if (walk.potentials != nullptr) return GroupWalk<Real, true>(walk, group).run();
  GroupWalk<Real, false>(walk, group).run();
}

// Highway 1.0 dispatches no templates.
void walk_group_f64(const Walk<double>& walk, Index group) { walk_one_group(walk, group); }
void walk_group_f32(const Walk<float>& walk, Index group) { walk_one_group(walk, group); }

}  // namespace HWY_NAMESPACE
}  // namespace scalelab::nbody
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scalelab::nbody {

HWY_EXPORT(walk_group_f64);
HWY_EXPORT(walk_group_f32);

void walk_group(const Walk<double>& walk, Index group) { HWY_DYNAMIC_DISPATCH(walk_group_f64)(walk, group); }
void walk_group(const Walk<float>& walk, Index group) { HWY_DYNAMIC_DISPATCH(walk_group_f32)(walk, group); }

}  // namespace scalelab::nbody
#endif

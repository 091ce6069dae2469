#include "kernels/nbody/gravity_tile.hpp"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nbody/gravity_tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/nbody/inverse_power_simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace scalelab::nbody {  // NOLINT(modernize-concat-nested-namespaces)
namespace HWY_NAMESPACE {

/// A tile's columns, an array for each quantity, filled up with zeros to a whole vector.
template <class Real>
struct Columns {
  /// The spare cache line keeps the arrays from sharing cache sets.
  static constexpr int length = largest_tile + 64 / sizeof(Real);
  HWY_ALIGN Real x[length], y[length], z[length], mass[length];

  template <class Stored>
  explicit Columns(View<const PointMass<Stored>> bodies) {
    const Index padded = round_up(bodies.size(), hn::Lanes(Tag<Real>()));
    for (Index j = 0; j < padded; ++j) {
      const PointMass<Stored> body = j < bodies.size() ? bodies.address()[j] : PointMass<Stored>{};
      x[j] = body.position.x;
      y[j] = body.position.y;
      z[j] = body.position.z;
      mass[j] = body.mass;
    }
  }
};

template <class Real>
HWY_INLINE Real sum_of(Vec<Real> lanes) {
  return hn::GetLane(hn::SumOfLanes(Tag<Real>(), lanes));
}

template <class Real>
HWY_INLINE Index columns_of(const Pairs<Real>& tile, Index row) {
  if (row >= tile.rows.size()) return 0;
  return tile.triangle ? row : tile.columns.size();
}

template <class Real>
class ForceTile {
 public:
  ForceTile(const Pairs<Real>& tile, Real softening_squared)
      : columns_(tile.columns), tile_(tile), softening_squared_(softening_squared) {}

  void compute(TileForces<Real>& forces) {
    for (Index row = 0; row < tile_.rows.size(); row += 2) sweep_two_rows(row, forces);
    for (Index j = 0; j < tile_.columns.size(); ++j) forces.of_columns[j] = {ax_[j], ay_[j], az_[j]};
  }

 private:
  // Scalable vectors cannot be members of a struct, so x, y and z go one by one.
  using V = Vec<Real>;

  /// Two rows share each load and store of the columns' sums.
  HWY_INLINE void sweep_two_rows(Index row, TileForces<Real>& forces) {
    const Tag<Real> d;
    const Index lanes = hn::Lanes(d);
    const PointMass<Real> first = tile_.rows.address()[row];
    const PointMass<Real> second = tile_.rows.address()[std::min(row + 1, tile_.rows.size() - 1)];
    const Index first_end = columns_of(tile_, row);
    const Index second_end = columns_of(tile_, row + 1);
    V x1 = hn::Zero(d);
    V y1 = x1, z1 = x1, x2 = x1, y2 = x1, z2 = x1;  // NOLINT(readability-isolate-declaration)
    const auto meet = [&](Index j, auto masked) HWY_ATTR {
      V ax = hn::Load(d, ax_ + j);
      V ay = hn::Load(d, ay_ + j);
      V az = hn::Load(d, az_ + j);
      interact<decltype(masked)::value>(first, j, first_end, x1, y1, z1, ax, ay, az);
      interact<decltype(masked)::value>(second, j, second_end, x2, y2, z2, ax, ay, az);
      hn::Store(ax, d, ax_ + j);
      hn::Store(ay, d, ay_ + j);
      hn::Store(az, d, az_ + j);
    };
    Index j = 0;
    for (; j + lanes <= std::min(first_end, second_end); j += lanes) meet(j, std::false_type());
    for (; j < std::max(first_end, second_end); j += lanes) meet(j, std::true_type());
    forces.of_rows[row] = {sum_of<Real>(x1), sum_of<Real>(y1), sum_of<Real>(z1)};
    forces.of_rows[row + 1] = {sum_of<Real>(x2), sum_of<Real>(y2), sum_of<Real>(z2)};
  }

  /// One row with the vector of columns at `j`; if `masked`, with those before `end` alone.
  template <bool masked>
  HWY_INLINE void interact(const PointMass<Real>& row, Index j, Index end, V& row_x, V& row_y, V& row_z,
                           V& column_x, V& column_y, V& column_z) const {
    const Tag<Real> d;
    const V dx = hn::Sub(hn::Load(d, columns_.x + j), hn::Set(d, row.position.x));
    const V dy = hn::Sub(hn::Load(d, columns_.y + j), hn::Set(d, row.position.y));
    const V dz = hn::Sub(hn::Load(d, columns_.z + j), hn::Set(d, row.position.z));
    V weight = inverse_power<Real, 3>(
        hn::MulAdd(dz, dz, hn::MulAdd(dy, dy, hn::MulAdd(dx, dx, hn::Set(d, softening_squared_)))));
    if constexpr (masked) weight = hn::IfThenElseZero(hn::FirstN(d, std::max<Index>(end - j, 0)), weight);
    const V pull = hn::Mul(weight, hn::Load(d, columns_.mass + j));
    row_x = hn::MulAdd(pull, dx, row_x);
    row_y = hn::MulAdd(pull, dy, row_y);
    row_z = hn::MulAdd(pull, dz, row_z);
    const V reaction = hn::Mul(weight, hn::Set(d, row.mass));
    column_x = hn::NegMulAdd(reaction, dx, column_x);
    column_y = hn::NegMulAdd(reaction, dy, column_y);
    column_z = hn::NegMulAdd(reaction, dz, column_z);
  }

  Columns<Real> columns_;
  HWY_ALIGN Real ax_[Columns<Real>::length]{}, ay_[Columns<Real>::length]{}, az_[Columns<Real>::length]{};
  Pairs<Real> tile_;
  Real softening_squared_;
};

template <class Real>
void sum_potentials(const Pairs<Real>& tile, double softening_squared, TilePotentials& of_rows) {
  const Tag<double> d;
  const Index lanes = hn::Lanes(d);
  const Columns<double> columns(tile.columns);
  for (Index row = 0; row < tile.rows.size(); ++row) {
    const Vector3<double> position = tile.rows.address()[row].position.template as<double>();
    const Index end = columns_of(tile, row);
    auto first = hn::Zero(d);
    auto second = first;
    auto third = first;
    for (Index j = 0; j < end; j += lanes) {
      const auto dx = hn::Sub(hn::Load(d, columns.x + j), hn::Set(d, position.x));
      const auto dy = hn::Sub(hn::Load(d, columns.y + j), hn::Set(d, position.y));
      const auto dz = hn::Sub(hn::Load(d, columns.z + j), hn::Set(d, position.z));
      auto inverse = inverse_power<double, 1>(
          hn::MulAdd(dz, dz, hn::MulAdd(dy, dy, hn::MulAdd(dx, dx, hn::Set(d, softening_squared)))));
      if (j + lanes > end) inverse = hn::IfThenElseZero(hn::FirstN(d, end - j), inverse);
      const auto term = hn::Mul(hn::Load(d, columns.mass + j), inverse);
      const auto next_term = hn::Mul(term, inverse);
      first = hn::Add(first, term);
      second = hn::Add(second, next_term);
      third = hn::MulAdd(next_term, inverse, third);
    }
    of_rows[row] = {sum_of<double>(first), sum_of<double>(second), sum_of<double>(third)};
  }
}

// Highway 1.0 dispatches no templates.
void forces_f64(const Pairs<double>& tile, double softening_squared, TileForces<double>& forces) {
  ForceTile<double>(tile, softening_squared).compute(forces);
}
void forces_f32(const Pairs<float>& tile, float softening_squared, TileForces<float>& forces) {
  ForceTile<float>(tile, softening_squared).compute(forces);
}
void potentials_f64(const Pairs<double>& tile, double softening_squared, TilePotentials& of_rows) {
  sum_potentials(tile, softening_squared, of_rows);
}
void potentials_f32(const Pairs<float>& tile, double softening_squared, TilePotentials& of_rows) {
  sum_potentials(tile, softening_squared, of_rows);
}
const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace HWY_NAMESPACE
}  // namespace scalelab::nbody
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scalelab::nbody {

HWY_EXPORT(forces_f64);
HWY_EXPORT(forces_f32);
HWY_EXPORT(potentials_f64);
HWY_EXPORT(potentials_f32);
HWY_EXPORT(target_name);

void tile_forces(const Pairs<double>& tile, double softening_squared, TileForces<double>& forces) {
  HWY_DYNAMIC_DISPATCH(forces_f64)(tile, softening_squared, forces);
}
void tile_forces(const Pairs<float>& tile, float softening_squared, TileForces<float>& forces) {
  HWY_DYNAMIC_DISPATCH(forces_f32)(tile, softening_squared, forces);
}
void tile_potentials(const Pairs<double>& tile, double softening_squared, TilePotentials& of_rows) {
  HWY_DYNAMIC_DISPATCH(potentials_f64)(tile, softening_squared, of_rows);
}
void tile_potentials(const Pairs<float>& tile, double softening_squared, TilePotentials& of_rows) {
  HWY_DYNAMIC_DISPATCH(potentials_f32)(tile, softening_squared, of_rows);
}
std::string tile_instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace scalelab::nbody
#endif

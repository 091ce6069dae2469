#include <cmath>

#include "kernels/nbody/gravity.hpp"

namespace scalelab::nbody {
namespace {

template <class Real>
class ReferenceGravity final : public Gravity<Real> {
 public:
  explicit ReferenceGravity(double softening) : softening_(softening) {}

  void add_forces(Pairs<Real> pairs, View<Acceleration> of_rows, View<Acceleration> of_columns) override {
    visit(pairs, [&](Index row, Index column, Vector3<double> d, double s) {
      of_rows.address()[row] += pairs.columns.address()[column].mass / (s * s * s) * d;
      of_columns.address()[column] += -pairs.rows.address()[row].mass / (s * s * s) * d;
    });
  }

  void add_potentials(Pairs<Real> pairs, View<Potentials> of_rows) override {
    visit(pairs, [&](Index row, Index column, Vector3<double> /*d*/, double s) {
      const double mass = pairs.columns.address()[column].mass;
      of_rows.address()[row] += {mass / s, mass / (s * s), mass / (s * s * s)};
    });
  }

  void accumulate(View<Acceleration> to, View<const Acceleration> from) override {
    for (Index body = 0; body < to.size(); ++body) to.address()[body] += from.address()[body];
  }

  std::string name() const override { return "reference"; }

 private:
  template <class Visitor>
  void visit(Pairs<Real> pairs, Visitor visitor) const {
    for (Index row = 0; row < pairs.rows.size(); ++row) {
      for (Index column = 0; column < (pairs.triangle ? row : pairs.columns.size()); ++column) {
        const Vector3<double> d = pairs.columns.address()[column].position.template as<double>() -
                                  pairs.rows.address()[row].position.template as<double>();
        visitor(row, column, d, std::sqrt(dot(d, d) + softening_ * softening_));
      }
    }
  }

  double softening_;
};

}  // namespace

template <class Real>
std::unique_ptr<Gravity<Real>> make_reference_gravity(double softening) {
  return std::make_unique<ReferenceGravity<Real>>(softening);
}

template std::unique_ptr<Gravity<double>> make_reference_gravity(double);
template std::unique_ptr<Gravity<float>> make_reference_gravity(double);

}  // namespace scalelab::nbody

#include "workloads/matvec/vector_check.hpp"

#include <cmath>

namespace scalelab::matvec {
namespace {

/// Keeps a NaN, as infinity.
double worse_of(double worst, double error) { return std::isnan(error) ? HUGE_VAL : std::max(worst, error); }

/// The largest |y - A x|_i / (|A| |x|)_i of this rank's rows.
template <class Real>
double product_error(const Setup& setup, const LocalStep<Real>& local, Group& grid_row) {
  const Index rows = local.block.rows.size();
  std::vector<double> products(rows);
  std::vector<double> magnitudes(rows);
#pragma omp parallel for schedule(static)
  for (Index row = 0; row < rows; ++row) {
    // Extended precision keeps the check's own rounding below that of a float64 product.
    long double product = 0;
    long double magnitude = 0;
    for (Index column = 0; column < local.block.columns.size(); ++column) {
      const long double term =
          static_cast<long double>(local.a[row * local.stride + column]) * local.x[column];
      product += term;
      magnitude += std::abs(term);
    }
    products[row] = static_cast<double>(product);
    magnitudes[row] = static_cast<double>(magnitude);
  }
  grid_row.reduce(products, Reduction::sum);
  grid_row.reduce(magnitudes, Reduction::sum);

  // A term that underflows is off by up to u times the smallest normal number, however small it is.
  const double smallest_scale = static_cast<double>(setup.columns) * std::numeric_limits<Real>::min();
  double worst = 0;
  for (Index row = 0; row < rows; ++row) {
    const double scale = magnitudes[row] + smallest_scale;
    worst = worse_of(worst, std::isfinite(scale) ? std::abs(local.y[row] - products[row]) / scale : HUGE_VAL);
  }
  return worst;
}

/// The largest |next x - y / largest|_j of this rank's columns.
template <class Real>
double feedback_error(const LocalStep<Real>& local, double largest, Group& grid_column) {
  const Range rows = local.block.rows;
  const Range columns = local.block.columns;
  std::vector<double> y(columns.size());
  for (Index i = rows.begin; i < rows.end; ++i) {
    if (columns.contains(i)) y[i - columns.begin] = local.y[i - rows.begin];
  }
  grid_column.reduce(y, Reduction::sum);
  double worst = 0;
  for (Index j = 0; j < columns.size(); ++j) {
    worst = worse_of(worst, std::abs(local.next_x[j] - (largest == 0 ? 0 : y[j] / largest)));
  }
  return worst;
}

}  // namespace

template <class Real>
Findings check_vectors(const Setup& setup, const LocalStep<Real>& local, Group& grid_row,
                       Group& grid_column) {
  double largest = 0;
  for (const Real value : local.y) largest = worse_of(largest, std::abs(value));
  largest = grid_column.max(largest);
  double worst = product_error(setup, local, grid_row);
  if (setup.is_square()) worst = std::max(worst, feedback_error(local, largest, grid_column));

  // Generated entries are independent and centred, so their rounding errors cancel and do not grow with n. In
  // a file they may all fall one way, and only the worst-case bound holds.
  const bool generated = setup.inputs.empty();
  Check check{.error = grid_column.max(grid_row.max(worst)),
              .limit = (generated ? 8 : 2 * (static_cast<double>(setup.columns) + 4)) * unit_roundoff<Real>,
              .method = "max over i of |y - Ax|_i / (|A| |x|)_i"};
  if (setup.is_square()) check.method += " and of |next x - y / max |y||_i";
  check.method += generated ? "; limit 8 u" : "; limit 2 (n + 4) u";
  return {.check = check, .results = {{"largest_magnitude", largest}}};
}

double vector_check_bytes(Block block) {
  return 8 * static_cast<double>(std::max(2 * block.rows.size(), block.columns.size()));
}

template Findings check_vectors(const Setup&, const LocalStep<double>&, Group&, Group&);
template Findings check_vectors(const Setup&, const LocalStep<float>&, Group&, Group&);

}  // namespace scalelab::matvec

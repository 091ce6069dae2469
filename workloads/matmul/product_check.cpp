#include "workloads/matmul/product_check.hpp"

#include <cmath>
#include <numeric>

#include "core/random.hpp"

namespace scalelab {
namespace {

constexpr std::uint64_t projection_stream = 2;

/// Each row's product with a vector, and its squared length.
struct RowSums {
  std::vector<double> products;
  std::vector<double> squares;
};

/// Collective over the ranks that share the rows.
template <class Real>
RowSums sum_rows(std::span<const Real> block, Index rows, std::span<const double> vector, Group& grid_row) {
  RowSums sums{std::vector<double>(rows), std::vector<double>(rows)};
  const Index columns = std::ssize(vector);
#pragma omp parallel for schedule(static)
  for (Index row = 0; row < rows; ++row) {
    // Extended precision keeps the check's own rounding below that of a float64 product.
    long double product = 0;
    double square = 0;
    for (Index column = 0; column < columns; ++column) {
      const double value = block[row * columns + column];
      product += static_cast<long double>(value) * vector[column];
      square += value * value;
    }
    sums.products[row] = static_cast<double>(product);
    sums.squares[row] = square;
  }
  grid_row.reduce(sums.products, Reduction::sum);
  grid_row.reduce(sums.squares, Reduction::sum);
  return sums;
}

double frobenius_norm(const RowSums& sums, Group& grid_column) {
  return std::sqrt(grid_column.sum(std::accumulate(sums.squares.begin(), sums.squares.end(), 0.0)));
}

/// Generated entries are independent and centred, so their rounding errors cancel and do not grow with k
/// (the error is about u). In a file they may all fall one way, and only the worst-case bound holds.
Check product_limit(const SummaSetup& setup, double u) {
  const auto k = static_cast<double>(setup.shape.k);
  const bool generated = setup.inputs.empty();
  Check check{.limit = generated ? 16 * u : 2 * (k + 8) * u,
              .method = "max over rows i of |Cx - A(Bx)|_i / (|A_i| |B|), x random signs; limit "};
  check.method += generated ? "16 u" : "2 (k + 8) u";
  if (setup.precision == Precision::tf32) {
    check.limit += generated ? 0x1p-7 / std::sqrt(k) : 0x1p-7;
    check.method += generated ? " + 2^-7 / sqrt(k)" : " + 2^-7";
  }
  return check;
}

}  // namespace

template <class Real>
Findings check_product(const SummaSetup& setup, const LocalProduct<Real>& local, Group& grid_row,
                       Group& grid_column) {
  const SummaBlocks& mine = local.blocks;
  const RandomStream random(setup.seed, projection_stream);
  std::vector<double> x(mine.columns.size());
  for (Index j = 0; j < std::ssize(x); ++j) x[j] = random.centred(mine.columns.begin + j) < 0 ? -1 : 1;

  const RowSums of_b = sum_rows(local.b, mine.b_rows.size(), x, grid_row);
  std::vector<double> bx(setup.padded_k());
  std::ranges::copy(of_b.products, bx.begin() + mine.b_rows.begin);
  grid_column.reduce(bx, Reduction::sum);
  const RowSums of_a = sum_rows(local.a, mine.rows.size(),
                                std::span(bx).subspan(mine.a_columns.begin, mine.a_columns.size()), grid_row);
  const RowSums of_c = sum_rows(local.c, mine.rows.size(), x, grid_row);

  const double b_norm = frobenius_norm(of_b, grid_column);
  // A product that underflows is off by up to the smallest number, however small its factors.
  const double smallest_scale = static_cast<double>(setup.shape.k) *
                                std::sqrt(static_cast<double>(setup.shape.n)) *
                                std::numeric_limits<Real>::min();
  double worst = 0;
  for (Index row = 0; row < mine.rows.size(); ++row) {
    const double scale = std::sqrt(of_a.squares[row]) * b_norm + smallest_scale;
    const double error = std::abs(of_c.products[row] - of_a.products[row]) / scale;
    worst = std::isfinite(error) && std::isfinite(scale) ? std::max(worst, error) : HUGE_VAL;
  }

  Findings findings{.check = product_limit(setup, unit_roundoff<Real>)};
  findings.check.error = grid_column.max(worst);
  findings.results["frobenius_norm"] = frobenius_norm(of_c, grid_column);
  return findings;
}

double product_check_bytes(ProductShape shape, const SummaBlocks& blocks) {
  return 8 * static_cast<double>(shape.k + blocks.columns.size() + 2 * blocks.b_rows.size() +
                                 4 * blocks.rows.size());
}

template Findings check_product(const SummaSetup&, const LocalProduct<double>&, Group&, Group&);
template Findings check_product(const SummaSetup&, const LocalProduct<float>&, Group&, Group&);

}  // namespace scalelab

#include "kernels/search/filter_frame.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace scalelab::search {
namespace {

constexpr Index frame_sample_rows = 255;

double middle_of(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace

ScanOrder::ScanOrder(Index rows)
    : rows_(std::max<Index>(rows, 1)), stride_(std::llround(static_cast<double>(rows_) / std::numbers::phi)) {
  while (std::gcd(stride_, rows_) != 1) ++stride_;
}

template <class Real>
FilterFrame choose_frame(std::span<const Real> base, Index dim) {
  FilterFrame frame{.centre = std::vector<double>(dim)};
  const Index rows = std::ssize(base) / dim;
  if (rows == 0) return frame;
  const ScanOrder order(rows);
  const Index sampled = std::min(rows, frame_sample_rows);
  std::vector<double> column(sampled);
  std::vector<double> reaches(sampled);
  for (Index j = 0; j < dim; ++j) {
    const auto value = [&](Index i) -> double { return base[order.row_at(i) * dim + j]; };
    for (Index i = 0; i < sampled; ++i) column[i] = value(i);
    frame.centre[j] = middle_of(column);
    for (Index i = 0; i < sampled; ++i)
      reaches[i] = std::max(reaches[i], std::abs(value(i) - frame.centre[j]));
  }
  std::erase(reaches, 0.0);
  if (!reaches.empty()) frame.scale = std::ldexp(1.0, std::clamp(-std::ilogb(middle_of(reaches)), -500, 470));
  return frame;
}

template FilterFrame choose_frame(std::span<const float>, Index);
template FilterFrame choose_frame(std::span<const double>, Index);

}  // namespace scalelab::search

#include "core/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace scalelab {

double median(std::vector<double> values) {
  if (values.empty()) throw std::logic_error("the median of nothing");
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::optional<Interval> median_interval(std::vector<double> values) {
  // The number of values below the true median is binomial(n, 1/2). The interval from the k-th smallest
  // to the k-th largest misses it when fewer than k lie on one side.
  const auto n = static_cast<double>(values.size());
  double log_probability = -n * std::log(2.0);
  double tail = std::exp(log_probability);
  std::size_t k = 0;
  while (tail <= 0.025) {
    ++k;
    log_probability += std::log((n + 1 - static_cast<double>(k)) / static_cast<double>(k));
    tail += std::exp(log_probability);
  }
  if (k == 0) return std::nullopt;
  std::ranges::sort(values);
  return Interval{values[k - 1], values[values.size() - k]};
}

std::optional<double> median_uncertainty(const std::vector<double>& values) {
  const auto interval = median_interval(values);
  if (!interval) return std::nullopt;
  return (interval->high - interval->low) / 2 / median(values);
}

}  // namespace scalelab

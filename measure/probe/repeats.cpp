#include "measure/probe/repeats.hpp"

#include <chrono>
#include <cmath>
#include <vector>

#include "core/statistics.hpp"

namespace scalelab::probe {
namespace {

/// Work this slow, such as a reference BLAS's product, is not worth doing again.
constexpr double too_slow_to_repeat_seconds = 1.5;
constexpr double fastest_growth = 16;
constexpr double most_repeats = 1e9;

}  // namespace

Pace measure_pace(const std::function<double(Index)>& seconds_for, Sampling sampling) {
  double repeats = 1;
  double seconds = seconds_for(1);
  if (seconds > too_slow_to_repeat_seconds) return {1 / seconds, 1 / seconds};
  const auto grow = [&] {
    repeats =
        std::min(most_repeats, std::ceil(repeats * std::min(fastest_growth, sampling.seconds / seconds)));
  };
  while (seconds < sampling.seconds / 8 && repeats < most_repeats) {
    grow();
    seconds = seconds_for(static_cast<Index>(repeats));
  }
  grow();
  std::vector<double> rates(sampling.samples);
  for (double& rate : rates) rate = repeats / seconds_for(static_cast<Index>(repeats));
  return {std::ranges::max(rates), median(rates)};
}

double seconds_taken_by(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace scalelab::probe

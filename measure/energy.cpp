#include "measure/energy.hpp"

#include <chrono>
#include <cmath>
#include <thread>

namespace scalelab {
namespace {

/// A tenth of the time between the steps of NVML's counter, which is how well a step is timed.
constexpr std::chrono::milliseconds reading_interval{10};

/// Sums a value for each meter over all ranks. A part is left out if it has no meter, or one without a value.
std::map<std::string, double> sum_by_part(Group& world, const std::vector<EnergyMeter>& meters,
                                          const std::function<std::optional<double>(std::size_t)>& value_of) {
  std::map<std::string, double> sums;
  for (const char* part : {"gpu", "cpu", "dram"}) {
    double sum = 0;
    double count = 0;
    for (std::size_t i = 0; i < meters.size(); ++i) {
      if (meters[i].part != part) continue;
      sum += value_of(i).value_or(NAN);
      ++count;
    }
    sum = world.sum(sum);
    if (world.sum(count) > 0 && !std::isnan(sum)) sums[part] = sum;
  }
  return sums;
}

}  // namespace

void PowerEstimate::note(double seconds, std::optional<double> joules) {
  is_broken_ = is_broken_ || !joules || joules < latest_joules_;
  if (latest_joules_ && joules > latest_joules_)
    (first_step_ ? last_step_ : first_step_) = Reading{seconds, *joules};
  latest_joules_ = joules;
}

std::optional<double> PowerEstimate::watts() const {
  if (is_broken_ || !first_step_ || !last_step_) return std::nullopt;
  return (last_step_->joules - first_step_->joules) / (last_step_->seconds - first_step_->seconds);
}

bool can_measure_power(Group& world, const std::vector<EnergyMeter>& meters) {
  return !sum_by_part(world, meters, [&](std::size_t i) { return meters[i].joules(); }).empty();
}

std::map<std::string, double> watts_during(Group& world, const std::vector<EnergyMeter>& meters,
                                           const std::function<void()>& work) {
  std::vector<PowerEstimate> estimates(meters.size());
  {
    // On a thread of its own, since one sample may outlast many steps of a counter.
    const std::jthread reader([&](const std::stop_token& stop) {
      const auto start = std::chrono::steady_clock::now();
      while (!meters.empty() && !stop.stop_requested()) {
        for (std::size_t i = 0; i < meters.size(); ++i) {
          const std::optional<double> joules = meters[i].joules();
          estimates[i].note(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                            joules);
        }
        std::this_thread::sleep_for(reading_interval);
      }
    });
    work();
  }
  return sum_by_part(world, meters, [&](std::size_t i) { return estimates[i].watts(); });
}

}  // namespace scalelab

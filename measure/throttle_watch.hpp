#pragma once

#include <chrono>
#include <vector>

#include "backends/gpu_sensors.hpp"

namespace scalelab {

/// Why a GPU ran below what its kind can do, from its states over so many seconds. Meeting the default power
/// limit is no reason: every GPU of the kind does that under a dense product.
std::optional<std::string> why_throttled(const std::vector<ClockState>& states, double seconds);

/// Looks at a GPU between pieces of work, and never inside a clock.
class ThrottleWatch {
 public:
  explicit ThrottleWatch(const GpuSensors& sensors) : sensors_(sensors) {}

  /// Does nothing, and returns false, if the last look is so recent that the driver would say the same.
  bool look();
  std::optional<std::string> finding() const;

 private:
  using Clock = std::chrono::steady_clock;

  GpuSensors sensors_;
  std::vector<ClockState> states_;
  Clock::time_point first_look_;
  Clock::time_point last_look_;
};

}  // namespace scalelab

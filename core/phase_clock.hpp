#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "core/profile_range.hpp"

namespace scalelab {

/// Splits a step's time into named phases, on the device's own timeline: the host's clock would charge a
/// kernel to whichever later phase first waits for it.
class PhaseClock {
 public:
  PhaseClock(Device& device, const std::vector<std::string>& phases)
      : PhaseClock([&] { return device.make_stopwatch(); }, phases) {}
  /// Uses other stopwatches than the device's own.
  PhaseClock(const std::function<std::unique_ptr<Stopwatch>()>& make_stopwatch,
             const std::vector<std::string>& phases) {
    for (const std::string& phase : phases) stopwatches_[phase] = make_stopwatch();
  }

  /// Phases must not nest.
  template <class Work>
  void time(const std::string& phase, const Work& work) {
    Stopwatch& stopwatch = *stopwatches_.at(phase);
    const ProfileRange range(phase.c_str());
    stopwatch.start();
    work();
    stopwatch.stop();
  }

  /// Each phase's time since the last call. Waits for the device.
  std::map<std::string, double> take_seconds() {
    std::map<std::string, double> seconds;
    for (auto& [phase, stopwatch] : stopwatches_) seconds[phase] = stopwatch->take_seconds();
    return seconds;
  }

 private:
  std::map<std::string, std::unique_ptr<Stopwatch>> stopwatches_;
};

}  // namespace scalelab

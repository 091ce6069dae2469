#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/record.hpp"

namespace scalelab {

/// Where the ranks' time went, as fractions. A rank's useful time is what it did not spend waiting.
struct Activity {
  /// Mean over largest useful time.
  double load_balance = 1;
  /// Largest useful time over elapsed time.
  double communication = 1;
  /// The ranks' mean time in each phase over elapsed time, if the workload splits its step.
  std::map<std::string, double> phases;
};

/// The median over samples, and then over launches. Empty unless every launch timed its ranks.
std::optional<Activity> summarise_activity(const std::vector<const Record*>& launches);

}  // namespace scalelab

#pragma once

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace scalelab {

/// Whether a rate is one of simulated time or of steps, such as ns/day. Perfect weak scaling keeps such a
/// rate constant, where one of work, such as flop/s, grows with the count.
inline bool counts_progress(std::string_view unit) {
  const std::string lowered = lower_case(unit);
  const std::size_t slash = lowered.rfind('/');
  if (slash == std::string::npos || !seconds_in_time_unit(lowered.substr(slash + 1))) return false;
  constexpr std::array names{"steps", "step", "timesteps", "time steps", "iterations", "iters",
                             "it",    "tau",  "fs",        "ps",         "years",      "sy"};
  const std::string_view amount = trim(std::string_view(lowered).substr(0, slash));
  return seconds_in_time_unit(amount) || std::ranges::count(names, amount) > 0;
}

}  // namespace scalelab

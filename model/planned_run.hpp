#pragma once

#include <string>

namespace scalelab {

/// One line of a plan for an allocation.
struct PlannedRun {
  /// The file and line, for messages.
  std::string place;
  std::string name;
  /// Empty where the report has only one, or the name is one's.
  std::string series;
  double runs = 1;
  /// Of each run, as typed: "500 ns".
  std::string amount;
  int count = 0;
  /// "cores", "gpus", "nodes" or "ranks"; empty for the series' own.
  std::string count_unit;
};

}  // namespace scalelab

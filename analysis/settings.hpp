#pragma once

#include <map>
#include <optional>
#include <string>

#include "analysis/units.hpp"

namespace scalelab {

/// What counts as scaling well enough. Allocation panels word it in either way.
struct Threshold {
  double efficiency = 0.75;
  /// The speedup that each doubling of the count must bring. It takes the place of `efficiency`.
  std::optional<double> gain_per_doubling;
};

/// The choices that the author of a report makes. docs/reports.md has each as an option.
struct AnalysisSettings {
  /// Of tables, and of records that belong to no study.
  bool loose_are_weak = false;
  /// SERIES or SERIES@COUNT.
  std::string baseline;
  /// A unit of count, for the curves that can be counted in it.
  CountUnit axis = CountUnit::none;
  /// The problem of the programs and tables that name none.
  std::string problem;
  Threshold threshold;

  /// What a run is, for hours, energy and cost. Without it, a run is what was timed.
  std::optional<Amount> amount;
  /// For an hour of a "core", a "gpu" or a "node"; under "", of whatever the curves count.
  std::map<std::string, double> prices;
  std::string currency;
  /// How many a node has of "core" or "gpu", or under "" of either, in place of what the records say.
  std::map<std::string, int> per_node;
};

}  // namespace scalelab

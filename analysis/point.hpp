#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/record.hpp"

namespace scalelab {

/// All launches of one problem on one set of resources.
struct Point {
  /// Nodes where the study counted in nodes, else GPUs or cores.
  int count = 0;
  int ranks = 0;
  int threads = 0;
  /// Ranks x threads, and whether those are fewer than one node's cores.
  int cores = 0;
  bool is_part_of_a_node = false;
  std::optional<int> gpus;
  std::optional<int> nodes;

  Index size = 0;
  std::string title;
  /// Equal for exactly the points that solve one problem.
  std::string problem_key;

  /// The settings that `best_of` chose; and in a survey, the node or GPU.
  Options settings;
  std::string place;

  Status status = Status::ok;
  std::string reason;
  int launches = 0;
  int samples = 0;

  /// For one step: the median of the samples or, with several launches, of their medians.
  std::optional<double> seconds;
  /// Whether the figure is a user's program's rate, which has no time.
  bool is_rate_only = false;
  /// Work a second, in the curve's own measure: what speedups compare. Empty when nothing was measured.
  std::optional<double> throughput;
  std::optional<Rate> rate;
  std::vector<Rate> other_rates;
  /// With one upload and one download added to a sample.
  std::optional<double> rate_with_transfers;
  /// The largest of the launches.
  std::optional<double> error;
  /// Of an approximate method: the results whose names hold "error", from the first launch.
  std::map<std::string, double> accuracy;
  std::vector<Warning> warnings;

  /// Over the curve's baseline; in weak scaling, the scaled speedup.
  std::optional<double> speedup;
  std::optional<double> efficiency;
  /// Over the fastest CPU point of the same problem.
  std::optional<double> ratio_to_best_cpu;
  std::optional<Warning> ratio_warning;
  /// Over the median of a survey.
  std::optional<double> ratio_to_median;

  /// Measured on cores and GPUs of its own. Only such a point has a speedup, or is a baseline.
  bool is_comparable() const;
  void warn_once(const Warning& warning);
};

std::string problem_key(const Record& record);

/// In a survey, such as "n17" or "n17, GPU-1a2b...".
std::string surveyed_place(const Record& record);

/// "cores", "threads" (hardware threads), "gpus" or "nodes".
std::string count_unit(const Record& record);

/// Of at least one record. Launches that failed are left out, with a warning, unless all did.
Point summarise_launches(const std::vector<const Record*>& launches);

}  // namespace scalelab

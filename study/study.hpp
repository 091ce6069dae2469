#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/workload.hpp"

// A *series* is one table of a study file. Each combination of its swept keys is a *curve*, each count of a
// curve a *point*, and each launch of a point a *case*.

namespace scalelab {

/// Stands for a count that the machine decides: "node" and "fill".
inline constexpr int whole_node = 0;

struct Count {
  /// In all or, with `nodes`, on each of them.
  int ranks = 1;
  int threads = 1;
  std::optional<int> nodes;
};

/// How a curve's cases are started.
struct LaunchSettings {
  int launches = 1;
  double timeout_seconds = 1800;
  std::map<std::string, std::string> environment;
  std::vector<std::string> launcher_arguments;
};

struct CurvePlan {
  std::string name;
  /// Where its series begins, for messages.
  std::string place;
  const Workload* workload = nullptr;
  /// Those of `run`, but for threads.
  Options options;
  Options swept;
  std::vector<Count> counts;
  /// Empty for strong scaling.
  std::optional<WeakRule> weak;
  std::string problem;
  LaunchSettings launch;
};

struct Study {
  std::string name;
  std::vector<CurvePlan> curves;
};

}  // namespace scalelab

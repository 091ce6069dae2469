#pragma once

#include "core/record.hpp"
#include "study/study.hpp"

namespace scalelab {

/// What one node offers.
struct NodeShape {
  int cores = 1;
  int hardware_threads = 1;
  /// True under taskset and the like, whose mask mpirun would ignore when binding.
  bool is_confined = false;
  int gpus = 0;
  std::string why_no_gpu;
  std::optional<double> memory_bytes;
  std::optional<double> gpu_memory_bytes;

  int cores_for(const Record& request) const { return request.smt ? hardware_threads : cores; }
};

/// One launch.
struct Case {
  /// Unique in a folder, and safe as a file name.
  std::string id;
  /// What is asked for. It becomes the record of a launch that leaves none.
  Record request;
  /// For `run`, threads included.
  Options options;
  MemoryNeed memory;
  LaunchSettings launch;

  bool is_on_gpu() const { return request.device == "gpu"; }
  /// Such as "n-body/gpu, strong, 4 ranks".
  std::string label() const;
};

/// Reads the input files, and so refuses bad ones before anything runs. The order is every point's first
/// launch, then every point's second, so that a slow spell of the machine does not fall on one point.
std::vector<Case> plan_cases(const Study& study, const NodeShape& node);

/// Why `nodes` such nodes cannot hold the case; nothing if they can.
std::optional<std::string> why_it_cannot_run(const Case& item, const NodeShape& node, int nodes,
                                             bool may_oversubscribe);

/// The fewest nodes on which every thread has a core and every rank its GPU, or those that the study names.
int nodes_needed(const Case& item, const NodeShape& node);

}  // namespace scalelab

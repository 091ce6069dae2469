#pragma once

#include "study/plan/platform.hpp"
#include "study/plan/study.hpp"

namespace scalelab {

/// One launch.
struct Case {
  /// What is asked for, and all that running and collecting it needs beside its command line. It becomes the
  /// record of a launch that leaves none.
  Record request;
  /// For `run`, threads included.
  Options options;
  MemoryNeed memory;
  LaunchSettings launch;
  /// The nodes that its ranks are spread over, and those that its job needs: more, in a survey.
  int nodes = 1;
  int job_nodes = 1;

  const CaseInfo& info() const { return *request.study_case; }
  DeviceKind device() const { return request.device == "gpu" ? DeviceKind::gpu : DeviceKind::cpu; }
  int ranks_per_node() const { return static_cast<int>(ceil_div(request.ranks, nodes)); }
  /// Those that it needs; with share-gpu, one.
  int gpus_per_node() const;
};

/// Refuses a user's program that this process cannot find.
void require_program(const Case& item);

/// Such as "n-body/gpu, weak, 4 ranks".
std::string case_label(const Record& request);

/// Reads the input files, and so refuses bad ones before anything runs. The order is every point's first
/// launch, then every point's second, so that a slow spell of the machine does not fall on one point.
std::vector<Case> plan_cases(const Study& study, const Platforms& platforms);

}  // namespace scalelab

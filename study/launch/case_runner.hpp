#pragma once

#include "study/folder/study_folder.hpp"
#include "study/launch/process.hpp"

namespace scalelab {

struct CaseOutcome {
  /// As it was stored; nothing when a signal ended the launch.
  std::optional<Record> record;
  int signal = 0;
  double seconds = 0;
};

/// Launches one case within its time limit, verifies what it left, and stores its record. `provenance` goes
/// into the record of a user's program; a workload gives its own. If another job is running the case, this
/// waits, and returns that job's record if it is good.
CaseOutcome run_case(const Record& request, Command command, const StudyFolder& folder,
                     const Provenance& provenance, const ProgressSink& tell);

/// A line on how it went.
std::string describe_outcome(const Record& record, const StudyFolder& folder);

/// Its last lines that say anything.
std::vector<std::string> end_of_log(const Path& path, Index lines);

}  // namespace scalelab

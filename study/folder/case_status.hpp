#pragma once

#include "study/slurm/submissions.hpp"

namespace scalelab {

enum class CaseState { done, disturbed, running, queued, failed, timed_out, cancelled, skipped, not_run };
std::string to_string(CaseState state);

struct CaseStatus {
  std::string label;
  CaseState state = CaseState::not_run;
  std::string detail;
  /// Where to read why it failed.
  Path log;
};

/// The records on disk come first, then the queue as `submissions` last saw it, then what Slurm wrote into
/// a job's log. None of these needs accounting.
std::vector<CaseStatus> case_statuses(const StudyFolder& folder, const slurm::Submissions& submissions);

/// Whether a job in the queue is still going to run the case, or is running it.
bool awaits_its_turn(const std::string& id, const StudyFolder& folder, const slurm::Submissions& submissions);

/// Such as "12 done, 1 running, 5 queued".
std::string tally_of(const std::vector<CaseStatus>& statuses);

}  // namespace scalelab

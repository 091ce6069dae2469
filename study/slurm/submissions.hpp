#pragma once

#include "study/folder/study_folder.hpp"
#include "study/slurm/client.hpp"

namespace scalelab::slurm {

/// One script in a study folder's slurm/, and what became of it.
struct Submission {
  /// Such as "2-cpu-4-nodes": the second call of submit.
  std::string stem;
  /// Jobs are known by this and not by their ids. It is the same when a script is submitted by hand, and no
  /// job of another folder has it, while an id from another cluster or year may be a stranger's.
  std::string job_name;
  Path script;
  Path log;
  std::string cluster;
  std::vector<std::string> case_ids;
  /// Its jobs in the queue now.
  std::vector<ActiveJob> active;
};

class Submissions {
 public:
  /// Reads the folder, and does not yet ask Slurm.
  explicit Submissions(const StudyFolder& folder);

  /// Oldest first.
  const std::vector<Submission>& all() const { return all_; }
  void ask_queue();
  /// The newest first, and so a report before the jobs that it waits for.
  std::vector<ActiveJob> active_jobs() const;
  /// Those that hold the case, the newest first.
  std::vector<const Submission*> holders_of(const std::string& case_id) const;

  /// Names a script of the next call of submit.
  Submission plan(const std::string& kind) const;
  void store(const Submission& submission) const;

 private:
  Submission named(const std::string& stem) const;

  const StudyFolder& folder_;
  std::vector<Submission> all_;
  std::map<std::string, std::vector<std::size_t>> holders_;
  Index last_round_ = 0;
};

}  // namespace scalelab::slurm

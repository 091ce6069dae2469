#include "study/slurm/submissions.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace scalelab::slurm {

Submissions::Submissions(const StudyFolder& folder) : folder_(folder) {
  std::map<std::pair<Index, std::string>, Path> lists;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(folder.root() / "slurm", no_folder)) {
    const std::string stem = entry.path().stem();
    const auto round = parse_integer(stem.substr(0, stem.find('-')));
    if (round && entry.path().extension() == ".cases") lists[{*round, stem}] = entry.path();
  }
  for (const auto& [key, path] : lists) {
    last_round_ = key.first;
    Submission submission = named(key.second);
    const std::string text = read_file(path);
    for (const std::string_view line : split(text, "\n")) {
      const std::string value(line.substr(line.find(' ') + 1));
      if (line.starts_with("cluster ")) submission.cluster = value;
      if (line.starts_with("case ")) holders_[submission.case_ids.emplace_back(value)].push_back(all_.size());
    }
    all_.push_back(std::move(submission));
  }
}

Submission Submissions::named(const std::string& stem) const {
  const Path& root = folder_.root();
  return {.stem = stem,
          .job_name = fmt::format("{}.{}.{:.8}", stem, slug_of(root.filename().string()),
                                  format_digest(digest_of(root.string()))),
          .script = root / "slurm" / (stem + ".sh"),
          .log = root / "slurm" / (stem + ".out")};
}

void Submissions::ask_queue() {
  std::map<std::string, std::vector<ActiveJob>> queues;
  for (Submission& submission : all_) {
    if (!queues.contains(submission.cluster))
      queues[submission.cluster] = slurm::active_jobs(submission.cluster);
    submission.active = queues[submission.cluster];
    std::erase_if(submission.active, [&](const ActiveJob& job) { return job.name != submission.job_name; });
  }
}

std::vector<ActiveJob> Submissions::active_jobs() const {
  std::vector<ActiveJob> jobs;
  for (const Submission& submission : all_)
    jobs.insert(jobs.begin(), submission.active.begin(), submission.active.end());
  return jobs;
}

std::vector<const Submission*> Submissions::holders_of(const std::string& case_id) const {
  std::vector<const Submission*> holders;
  if (!holders_.contains(case_id)) return holders;
  for (const std::size_t index : holders_.at(case_id)) holders.insert(holders.begin(), &all_[index]);
  return holders;
}

Submission Submissions::plan(const std::string& kind) const {
  return named(fmt::format("{}-{}", last_round_ + 1, kind));
}

void Submissions::store(const Submission& submission) const {
  std::string text = submission.cluster.empty() ? "" : fmt::format("cluster {}\n", submission.cluster);
  for (const std::string& id : submission.case_ids) text += fmt::format("case {}\n", id);
  write_file_atomically(folder_.root() / "slurm" / (submission.stem + ".cases"), text);
}

}  // namespace scalelab::slurm

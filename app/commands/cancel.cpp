#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "app/commands.hpp"
#include "app/study_input.hpp"
#include "study/slurm/submissions.hpp"

namespace scalelab {

int cancel_command(const Invocation& invocation) {
  if (asks_for_help(invocation.arguments)) {
    print_help(
        "Usage: scalelab cancel DIR\n\nEnds this study's Slurm jobs, and no others. Finished cases are kept.",
        {}, "  scalelab cancel out/study");
    return exit_ok;
  }
  const StudyFolder folder = existing_folder(invocation.arguments);
  slurm::Submissions submissions(folder);
  submissions.ask_queue();
  std::vector<slurm::ActiveJob> jobs = submissions.active_jobs();
  if (jobs.empty()) fmt::print("The study has no jobs in the queue.\n");
  // Waiting jobs go first, or they would start on the nodes that the others free.
  std::ranges::stable_sort(jobs, {}, &slurm::ActiveJob::is_running);
  for (const slurm::ActiveJob& job : jobs) {
    slurm::cancel_job(job.id);
    fmt::print("cancelled job {} ({})\n", job.id.number, job.name);
  }

  // Until they have left the queue, a submit would take their cases for still queued.
  constexpr int most_seconds = 60;
  for (int second = 0; second < most_seconds && !submissions.active_jobs().empty(); ++second) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    submissions.ask_queue();
  }
  if (!submissions.active_jobs().empty())
    tell_user("Some jobs are still ending; submit again only when status no longer shows them.");
  return exit_ok;
}

}  // namespace scalelab

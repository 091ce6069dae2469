#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "app/commands.hpp"
#include "app/study_input.hpp"
#include "app/study_probe.hpp"
#include "app/this_node.hpp"
#include "core/error.hpp"
#include "core/run_options.hpp"
#include "core/text.hpp"
#include "model/file_safety.hpp"
#include "study/folder/case_status.hpp"
#include "study/folder/superseded.hpp"
#include "study/plan/study_file.hpp"
#include "study/slurm/batch_script.hpp"

namespace scalelab {
namespace {

using slurm::BatchScript;
using slurm::Destination;
using slurm::Job;
using slurm::Submission;
using slurm::Submissions;

std::vector<OptionSpec> submit_options() {
  return {{.name = "site", .type = OptionType::path, .help = "the site file (default: Slurm's own defaults)"},
          {.name = "out", .type = OptionType::path, .help = "the study folder, which the nodes must see"},
          {.name = "dry-run",
           .type = OptionType::flag,
           .help = "print the scripts and the most that they can cost"},
          {.name = "one-job", .type = OptionType::flag, .help = "put the whole study in one job"},
          {.name = "wait", .type = OptionType::flag, .help = "wait for the jobs, then print the tables"},
          remeasure_option(),
          no_probe_option()};
}

/// A dry run is of use on a laptop too, where Slurm is missing or has no cluster.
bool can_ask_slurm(const slurm::Site& site, bool is_dry_run) {
  if (!slurm::is_installed()) return false;
  try {
    if (is_dry_run) slurm::list_nodes(site.of(DeviceKind::cpu).cluster());
    return true;
  } catch (const std::runtime_error& error) {
    tell_user(fmt::format("warning: the jobs are not checked against a cluster: {}", error.what()));
    return false;
  }
}

/// Only a device that the study uses needs a partition. In one job, CPU cases run on the GPU's nodes.
std::pair<Destination, Destination> find_destinations(const Study& study, const slurm::Site& site,
                                                      bool one_job, bool asks_slurm) {
  const auto is_used = [&](DeviceKind device) {
    return std::ranges::any_of(study.curves,
                               [&](const CurvePlan& curve) { return device_of(curve.options) == device; });
  };
  const auto destination_of = [&](DeviceKind device) {
    const slurm::SiteSettings& settings = site.of(device);
    return slurm::find_destination(
        settings, device,
        asks_slurm ? slurm::list_nodes(settings.cluster()) : std::vector<slurm::PartitionNode>{});
  };
  if (is_used(DeviceKind::cpu) && is_used(DeviceKind::gpu) && !one_job)
    return {destination_of(DeviceKind::cpu), destination_of(DeviceKind::gpu)};
  const Destination only = destination_of(is_used(DeviceKind::gpu) ? DeviceKind::gpu : DeviceKind::cpu);
  return {only, only};
}

std::string describe_job(const Job& job) {
  std::string text = fmt::format("{} on {}{}, for at most {}", counted(std::ssize(job.cases), "case"),
                                 counted(job.nodes, "node"),
                                 job.gpus > 0 ? fmt::format(" with {} each", counted(job.gpus, "GPU")) : "",
                                 rough_duration(60.0 * job.minutes));
  if (job.needed_seconds > 60.0 * job.minutes)
    text +=
        fmt::format(" (the site's limit; their timeouts add up to {})", rough_duration(job.needed_seconds));
  return text;
}

std::string describe_cost(const std::vector<Job>& jobs) {
  double node_hours = 0;
  double gpu_hours = 0;
  for (const Job& job : jobs) {
    node_hours += job.node_hours();
    gpu_hours += job.gpu_hours();
  }
  return fmt::format(
      "At most {:.2f} node-hours and {:.2f} GPU-hours, and a few minutes of one core for the report",
      node_hours, gpu_hours);
}

/// One call of submit.
class Submitter {
 public:
  Submitter(const Study& study, const SettingsFile& site, const Options& options)
      : asks_slurm_(can_ask_slurm(slurm::read_site(site.settings), options.flag("dry-run"))),
        destinations_(
            find_destinations(study, slurm::read_site(site.settings), options.flag("one-job"), asks_slurm_)),
        platforms_{.cpu = destinations_.first.platform,
                   .gpu = destinations_.second.platform,
                   .program = this_program()},
        folder_(options.find<std::string>("out").value_or("out")),
        cases_(plan_cases(study, platforms_, folder_.curve_ids())),
        rules_(repeat_rules(options)),
        repeats_(find_repeats(cases_, folder_, platforms_, rules_)),
        one_job_(options.flag("one-job")),
        probes_(!options.flag("no-probe")),
        has_site_file_(!site.text.empty()) {
    for (const Case& item : cases_) {
      // A bare name may come with the site's modules.
      const bool is_path =
          item.request.program && item.request.program->command[0].find('/') != std::string::npos;
      if (is_path && platforms_.of(item.device()).launcher.wrapper.empty()) require_program(item);
    }
  }

  void require_safe(const SettingsFile& study, const SettingsFile& site) const {
    require_safe_study(folder_, study, site, cases_);
  }

  std::string dry_run() const {
    std::ranges::for_each(repeats_.advice(), tell_user);
    const Submissions submissions = look_at_queue();
    const std::vector<Job> jobs = jobs_to_send(submissions);
    refuse_what_would_never_run(jobs, submissions);
    std::string text;
    for (const Job& job : jobs) {
      const BatchScript script = slurm::job_script(job, submissions.plan(job.kind), platforms_, folder_);
      text +=
          fmt::format("### {}: {}\n{}\n", script.path.filename().string(), describe_job(job), script.text);
    }
    if (!jobs.empty()) {
      const BatchScript script = report_script(submissions);
      text += fmt::format("### {}: after the others, whatever becomes of them\n{}\n",
                          script.path.filename().string(), script.text);
    }
    return text + fmt::format("### {}\n", describe_cost(jobs));
  }

  void submit(const SettingsFile& study, const SettingsFile& site) {
    if (!asks_slurm_) throw InputError("cannot find sbatch: submit from a login node, or use scalelab sweep");
    const Submissions earlier = look_at_queue();
    refuse_what_would_never_run(jobs_to_send(earlier), earlier);  // Before the folder is touched.
    prepare_folder(folder_, study, site, cases_);
    set_aside_repeats();
    // Scripts hold the site's set-up and the study's variables, and Slurm makes the jobs' logs here.
    make_directories(folder_.root() / "slurm");
    restrict_to_owner(folder_.root() / "slurm");
    const Submissions submissions = look_at_queue();  // Again, now that no other submit can come between.
    const std::vector<Job> jobs = jobs_to_send(submissions);
    if (jobs.empty()) return tell_user("Nothing to submit: every case is done or in the queue.");

    std::vector<std::string> awaited;
    for (const slurm::ActiveJob& job : submissions.active_jobs()) awaited.push_back(job.id.number);
    for (const Job& job : jobs) {
      Submission submission = submissions.plan(job.kind);
      for (const Case* item : job.cases) submission.case_ids.push_back(item->info().id);
      submission.cluster = job.destination->settings.cluster();
      awaited.push_back(
          send(slurm::job_script(job, submission, platforms_, folder_), submission, submissions).number);
      fmt::print("job {}: {}\n", awaited.back(), describe_job(job));
    }
    send_report_job(submissions, awaited);
    fmt::print("{}\n", describe_cost(jobs));
    std::fflush(stdout);
  }

 private:
  void set_aside_repeats() {
    repeats_ = find_repeats(cases_, folder_, platforms_, rules_);
    for (const Repeat& repeat : std::exchange(repeats_.due, {})) {
      // A record that was itself disturbed is not done, and stays until its job runs.
      if (!folder_.is_done(repeat.id)) continue;
      tell_user(fmt::format("{}: to be measured again: {}", repeat.label, repeat.why.message));
      set_aside(folder_, repeat.id, repeat.why.code);
    }
    std::ranges::for_each(repeats_.advice(), tell_user);
  }

  Submissions look_at_queue() const {
    Submissions submissions(folder_);
    if (asks_slurm_) submissions.ask_queue();
    return submissions;
  }

  std::vector<Job> jobs_to_send(const Submissions& submissions) const {
    std::vector<const Case*> wanted;
    for (const Case& item : cases_) {
      const std::string& id = item.info().id;
      if (folder_.is_done(id) ? repeats_.is_due(id) : !awaits_its_turn(id, folder_, submissions))
        wanted.push_back(&item);
    }
    std::vector<Job> jobs =
        slurm::group_into_jobs(wanted, destinations_.first, destinations_.second, one_job_);
    if (probes_) add_probes(jobs, cases_, platforms_.program, folder_, has_site_file_);
    return jobs;
  }

  /// Slurm takes some jobs that can never start, and knows of accounts and limits that sinfo does not show.
  void refuse_what_would_never_run(const std::vector<Job>& jobs, const Submissions& submissions) const {
    for (const Job& job : jobs) {
      std::vector<std::string> arguments =
          slurm::job_script(job, submissions.plan(job.kind), platforms_, folder_).arguments;
      arguments.emplace_back("--wrap=true");
      if (const auto objection = asks_slurm_ ? slurm::objection_to(arguments) : std::nullopt) {
        throw InputError(
            fmt::format("Slurm would never run the job of {}: {}", describe_job(job), *objection));
      }
    }
  }

  BatchScript report_script(const Submissions& submissions) const {
    slurm::SiteSettings settings = destinations_.first.settings;
    settings.most_seconds = destinations_.first.most_seconds;
    return slurm::report_script(settings, submissions.plan("report"), platforms_.program, folder_);
  }

  /// The list of cases is stored first: a job that this folder does not know of would be sent twice.
  static slurm::JobId send(BatchScript script, Submission submission, const Submissions& submissions) {
    write_file_atomically(script.path, script.text);
    restrict_to_owner(script.path);
    submissions.store(submission);
    script.arguments.push_back(script.path);
    slurm::JobId job = slurm::submit_job(script.arguments);
    submission.cluster = job.cluster;
    submissions.store(submission);
    return job;
  }

  void send_report_job(const Submissions& submissions, const std::vector<std::string>& awaited) const {
    BatchScript script = report_script(submissions);
    script.arguments.push_back("--dependency=afterany:" + join(awaited, ":"));
    try {
      fmt::print("job {}: the report, after the others\n",
                 send(script, submissions.plan("report"), submissions).number);
    } catch (const std::runtime_error& error) {
      tell_user(fmt::format(
          "warning: no job will write the report ({}); afterwards, run: {}", error.what(),
          shell_command({"scalelab", "report", folder_.as_typed(), "--out", folder_.as_typed() / "report"})));
    }
  }

  bool asks_slurm_;
  std::pair<Destination, Destination> destinations_;
  Platforms platforms_;
  StudyFolder folder_;
  std::vector<Case> cases_;
  RepeatRules rules_;
  Repeats repeats_;
  bool one_job_;
  bool probes_;
  bool has_site_file_;
};

/// Returns whether every case is done.
bool wait_for_jobs(const StudyFolder& folder) {
  constexpr int most_failures_in_a_row = 10;
  Submissions submissions(folder);
  std::string shown;
  int failures = 0;
  // Ever less often, to spare the controller.
  for (double pause = 1;; pause = std::min(30.0, pause * 1.1)) {
    try {
      submissions.ask_queue();
      failures = 0;
    } catch (const std::runtime_error&) {
      if (++failures == most_failures_in_a_row) throw;
    }
    const std::vector<CaseStatus> statuses = case_statuses(folder, submissions);
    const std::string tally = tally_of(statuses);
    if (failures == 0 && std::exchange(shown, tally) != tally) tell_user(tally);
    if (failures == 0 && submissions.active_jobs().empty()) {
      return std::ranges::all_of(statuses, [](const CaseStatus& status) {
        return status.state == CaseState::done || status.state == CaseState::disturbed;
      });
    }
    std::this_thread::sleep_for(std::chrono::duration<double>(pause));
  }
}

}  // namespace

int submit_command(const Invocation& invocation) {
  if (asks_for_help(invocation.arguments)) {
    print_help(
        "Usage: scalelab submit STUDY.toml --site SITE.toml --out DIR [options]\n\nChecks the study, and "
        "submits it to "
        "Slurm with a last job that writes the report.\nA second call sends only what is neither done nor "
        "queued.",
        submit_options(),
        "  scalelab submit study.toml --site slurm/cpu-site.toml --out out/study --dry-run");
    return exit_ok;
  }
  const CommandLine line = parse_with_one_operand(invocation.arguments, submit_options(), "a study file");
  const SettingsFile study = read_settings_file(line.operands[0]);
  const SettingsFile site = site_file_of(line.options);
  const bool is_dry_run = line.options.flag("dry-run");
  if (!line.options.has("out") && !is_dry_run) throw InputError("name a folder for the records with --out");
  {
    Submitter submitter(read_study(study.settings, study.path, invocation.registry), site, line.options);
    submitter.require_safe(study, site);
    if (is_dry_run) {
      fmt::print("{}", submitter.dry_run());
      return exit_ok;
    }
    submitter.submit(study, site);
  }  // The folder is unlocked for the wait.

  const StudyFolder folder(line.options.text("out"));
  if (!line.options.flag("wait")) {
    tell_user("Follow it with: " + shell_command({"scalelab", "status", folder.as_typed()}));
    return exit_ok;
  }
  const bool all_done = wait_for_jobs(folder);
  report_folder(folder);
  return all_done ? exit_ok : exit_failed;
}

}  // namespace scalelab

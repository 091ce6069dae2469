#include "study/sweep.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "study/launch/case_runner.hpp"
#include "study/launch/launch_command.hpp"
#include "study/plan/capacity.hpp"

namespace scalelab {
namespace {

std::optional<std::string> reason_to_skip(const Case& item, const SweepSettings& settings) {
  if (names_its_hosts(item)) return std::nullopt;
  return why_it_cannot_run(item, settings.platforms.of(item.device()), settings.may_oversubscribe);
}

/// Stores the skipped cases, and returns those that are left to launch.
std::vector<const Case*> triage(const std::vector<Case>& cases, const StudyFolder& folder,
                                const SweepSettings& settings, SweepTally& tally) {
  std::vector<const Case*> to_launch;
  for (const Case& item : cases) {
    if (folder.is_done(item.info().id)) {
      ++tally.reused;
    } else if (const auto reason = reason_to_skip(item, settings)) {
      ++tally.skipped;
      Record skipped = item.request;
      skipped.status = Status::skipped;
      skipped.reason = *reason;
      folder.set_aside_if_damaged(item.info().id, settings.tell);
      folder.store_record(skipped);
      if (item.info().launch == 1)
        settings.tell(fmt::format("{}: skipped: {}", case_label(item.request), *reason));
    } else {
      to_launch.push_back(&item);
    }
  }
  return to_launch;
}

}  // namespace

void require_programs(const std::vector<Case>& cases, const StudyFolder& folder,
                      const SweepSettings& settings) {
  for (const Case& item : cases) {
    if (reason_to_skip(item, settings)) continue;
    const std::string launcher = launch_command(item, settings.platforms, folder).words[0];
    if (!find_program(launcher))
      throw InputError(fmt::format("cannot find {}; load your MPI, or set SCALELAB_MPIRUN", launcher));
    // A PATH or a container of its own may hold what this process cannot see.
    const bool looks_elsewhere = item.launch.environment.contains("PATH") ||
                                 !settings.platforms.of(item.device()).launcher.wrapper.empty();
    if (item.request.program && !looks_elsewhere) require_program(item);
  }
}

std::vector<const Case*> cases_to_launch(const std::vector<Case>& cases, const StudyFolder& folder,
                                         const SweepSettings& settings) {
  std::vector<const Case*> wanted;
  for (const Case& item : cases) {
    if (!reason_to_skip(item, settings) && !folder.is_done(item.info().id)) wanted.push_back(&item);
  }
  return wanted;
}

SweepTally run_sweep(const std::vector<Case>& cases, const StudyFolder& folder,
                     const SweepSettings& settings) {
  SweepTally tally;
  const std::vector<const Case*> to_launch = triage(cases, folder, settings, tally);
  double seconds_spent = 0;
  for (std::size_t done = 0; done < to_launch.size() && tally.signal == 0; ++done) {
    const Case& item = *to_launch[done];
    const double seconds_left = seconds_spent * static_cast<double>(to_launch.size() - done) /
                                static_cast<double>(std::max<std::size_t>(1, done));
    settings.tell(fmt::format("[{}/{}] {}{}", done + 1, to_launch.size(), case_label(item.request),
                              done > 0 ? fmt::format(" (about {} left)", rough_duration(seconds_left)) : ""));

    const CaseOutcome outcome = run_case(item.request, launch_command(item, settings.platforms, folder),
                                         folder, settings.provenance(), settings.tell);
    tally.signal = outcome.signal;
    if (!outcome.record) continue;
    seconds_spent += outcome.seconds;
    if (item.options.has("json")) write_file_atomically(item.options.text("json"), to_json(*outcome.record));
    ++(outcome.record->status == Status::ok ? tally.measured : tally.failed);
    settings.tell("    " + describe_outcome(*outcome.record, folder));
  }
  return tally;
}

std::string describe_sweep(const std::vector<Case>& cases, const StudyFolder& folder,
                           const SweepSettings& settings) {
  std::string script;
  for (const Case& item : cases) {
    const auto reason = reason_to_skip(item, settings);
    script += "# " + one_line(case_label(item.request));
    if (folder.is_done(item.info().id)) {
      script += ": done\n";
    } else if (reason) {
      script += fmt::format(": skipped: {}\n", *reason);
    } else {
      script += fmt::format("\n{}\n", launch_command(item, settings.platforms, folder).as_typed());
    }
  }
  return script;
}

}  // namespace scalelab

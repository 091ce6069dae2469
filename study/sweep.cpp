#include "study/sweep.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cstring>

#include "core/error.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "study/launch_command.hpp"

namespace scalelab {
namespace {

Command command_for(const Case& item, const StudyFolder& folder, const SweepSettings& settings) {
  Options options = item.options;
  options.set("json", std::filesystem::absolute(folder.unverified_path(item)).string());
  std::vector<std::string> program = options.to_arguments();
  program.insert(program.begin(), {settings.program, "run", item.request.workload});
  return launch_command(item, program, settings.node, settings.nodes);
}

std::optional<std::string> reason_to_skip(const Case& item, const SweepSettings& settings) {
  if (names_its_hosts(item)) return std::nullopt;
  return why_it_cannot_run(item, settings.node, settings.nodes, settings.may_oversubscribe);
}

Record unmeasured(const Case& item, Status status, std::string reason) {
  Record record = item.request;
  record.status = status;
  record.reason = std::move(reason);
  return record;
}

/// Our own message if there is one; else what the launcher said last.
std::string explain_failure(const ProcessOutcome& outcome, const Path& log_path) {
  const std::string log = read_file(log_path);
  std::vector<std::string> lines;
  for (const std::string_view line : split(std::string_view(log).substr(log.find('\n') + 1), "\n")) {
    constexpr std::string_view ours = "scalelab: error: ";
    if (line.starts_with(ours)) return std::string(line.substr(ours.size()));
    if (line.find_first_not_of("- ") != std::string_view::npos) lines.emplace_back(trim(line));
  }
  lines.erase(lines.begin(), lines.end() - std::min<Index>(std::ssize(lines), 2));
  const std::string ending =
      outcome.ending == ProcessOutcome::Ending::killed
          ? fmt::format("was ended by signal {} ({})", outcome.code, ::strsignal(outcome.code))
          : fmt::format("exited with status {}", outcome.code);
  return fmt::format("the launch {}{}{:.300}", outcome.succeeded() ? "left no record" : ending,
                     lines.empty() ? "" : ": ", join(lines, " "));
}

/// What a launch did must be what was asked: the wrong launcher starts lone copies, and exits 0.
std::optional<std::string> find_mismatch(const Record& record, const Record& request) {
  if (record.ranks != request.ranks) {
    return fmt::format(
        "{} were asked for, and MPI saw {}: the launcher belongs to another MPI; set SCALELAB_MPIRUN",
        counted(request.ranks, "rank"), record.ranks);
  }
  if (request.study_case->nodes && record.nodes != request.study_case->nodes) {
    return fmt::format("{} were asked for, and it ran on {}", counted(*request.study_case->nodes, "node"),
                       record.nodes.value_or(0));
  }
  if (!std::ranges::equal(record.inputs, request.inputs, {}, &InputFile::digest, &InputFile::digest)) {
    return "an input file changed during the sweep";
  }
  return std::nullopt;
}

Record collect_record(const Case& item, const ProcessOutcome& outcome, const StudyFolder& folder) {
  if (outcome.ending == ProcessOutcome::Ending::timed_out) {
    return unmeasured(item, Status::timeout,
                      fmt::format("ran past its timeout of {} s", item.launch.timeout_seconds));
  }
  Record record;
  try {
    record = record_from_json(read_file(folder.unverified_path(item)));
  } catch (const InputError&) {
    return unmeasured(item, Status::failed, explain_failure(outcome, folder.log_path(item)));
  }
  if (auto mismatch = find_mismatch(record, item.request)) return unmeasured(item, Status::failed, *mismatch);
  if (record.status == Status::ok && !outcome.succeeded()) {
    return unmeasured(item, Status::failed, explain_failure(outcome, folder.log_path(item)));
  }
  record.study_case = item.request.study_case;
  return record;
}

std::string rough_duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::max(1.0, seconds));
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

std::string describe_outcome(const Record& record, const Path& log_path) {
  if (record.status != Status::ok)
    return fmt::format("FAILED: {} (see {})", record.reason, log_path.string());
  std::string text = format_seconds(median(record.seconds) / static_cast<double>(record.steps)) + " a step";
  if (record.rate) text += ", " + with_prefix(record.rate->value, record.rate->unit);
  for (const Warning& warning : record.warnings) text += fmt::format(" [{}]", warning.code);
  return text;
}

/// Stores the skipped cases, and returns those that are left to launch.
std::vector<const Case*> triage(const std::vector<Case>& cases, const StudyFolder& folder,
                                const SweepSettings& settings, SweepTally& tally) {
  std::vector<const Case*> to_launch;
  int of_other_builds = 0;
  for (const Case& item : cases) {
    const auto stored = folder.find_record(item);
    if (stored && stored->status == Status::ok) {
      ++tally.reused;
      of_other_builds += stored->provenance.commit != settings.commit ? 1 : 0;
    } else if (const auto reason = reason_to_skip(item, settings)) {
      ++tally.skipped;
      folder.store_record(item, unmeasured(item, Status::skipped, *reason));
      if (item.request.study_case->launch == 1)
        settings.tell(fmt::format("{}: skipped: {}", item.label(), *reason));
    } else {
      to_launch.push_back(&item);
    }
  }
  if (of_other_builds > 0) {
    settings.tell(fmt::format(
        "warning: keeping {} measured with another build of scalelab; use a new folder to measure afresh",
        counted(of_other_builds, "record")));
  }
  return to_launch;
}

}  // namespace

SweepTally run_sweep(const std::vector<Case>& cases, const StudyFolder& folder,
                     const SweepSettings& settings) {
  SweepTally tally;
  const std::vector<const Case*> to_launch = triage(cases, folder, settings, tally);
  double seconds_spent = 0;
  for (std::size_t done = 0; done < to_launch.size(); ++done) {
    const Case& item = *to_launch[done];
    const Command command = command_for(item, folder, settings);
    const double seconds_left = seconds_spent * static_cast<double>(to_launch.size() - done) /
                                static_cast<double>(std::max<std::size_t>(1, done));
    settings.tell(fmt::format("[{}/{}] {}{}", done + 1, to_launch.size(), item.label(),
                              done > 0 ? fmt::format(" (about {} left)", rough_duration(seconds_left)) : ""));

    std::filesystem::remove(folder.unverified_path(item));
    File log(folder.log_path(item), File::Mode::append);
    const std::string heading = "$ " + one_line(command.as_typed()) + "\n";
    log.write_at(0, std::as_bytes(std::span(heading)));
    const ProcessOutcome outcome = run_process(command, log, item.launch.timeout_seconds);
    if (outcome.ending == ProcessOutcome::Ending::interrupted) {
      tally.signal = outcome.code;
      break;
    }
    seconds_spent += outcome.seconds;

    Record record = collect_record(item, outcome, folder);
    record.study_case->command = command.words;
    folder.store_record(item, record);
    std::filesystem::remove(folder.unverified_path(item));
    if (item.options.has("json")) write_file_atomically(item.options.text("json"), to_json(record));
    ++(record.status == Status::ok ? tally.measured : tally.failed);
    settings.tell("    " + describe_outcome(record, folder.log_path(item)));
  }
  return tally;
}

std::string describe_sweep(const std::vector<Case>& cases, const StudyFolder& folder,
                           const SweepSettings& settings) {
  std::string script;
  for (const Case& item : cases) {
    const auto stored = folder.find_record(item);
    const auto reason = reason_to_skip(item, settings);
    script += "# " + one_line(item.label());
    if (stored && stored->status == Status::ok) {
      script += ": done\n";
    } else if (reason) {
      script += fmt::format(": skipped: {}\n", *reason);
    } else {
      script += fmt::format("\n{}\n", command_for(item, folder, settings).as_typed());
    }
  }
  return script;
}

}  // namespace scalelab

#include "study/launch/case_runner.hpp"

#include <fmt/format.h>

#include <cstring>

#include "core/error.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "study/launch/launch_command.hpp"
#include "study/launch/rank_phases.hpp"
#include "study/program/contention.hpp"
#include "study/program/metric.hpp"
#include "study/program/named_files.hpp"
#include "study/program/rank_notes.hpp"
#include "study/program/run_folder.hpp"
#include "study/slurm/client.hpp"

namespace scalelab {
namespace {

/// A log's first line is the command, which could match the very pattern that is sought in its output.
std::string output_in(const Path& log) {
  const std::string text = read_file(log);
  return text.starts_with("$ ") ? text.substr(text.find('\n') + 1) : text;
}

bool holds_any(std::string_view line, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(
      phrases, [&](std::string_view phrase) { return line.find(phrase) != std::string_view::npos; });
}

/// After a rank fails, launchers say so at length, and would push the rank's own last words out of sight.
std::vector<std::string_view> without_launchers_epilogue(const std::vector<std::string_view>& lines) {
  std::vector<std::string_view> kept;
  bool is_in_notice = false;  // Open MPI's end with a rule.
  for (const std::string_view line : lines) {
    if (holds_any(line, {"Primary job  terminated normally", "detected that one or more processes exited",
                         "MPI_ABORT was invoked on rank"}))
      is_in_notice = true;
    if (line.starts_with("-----")) is_in_notice = false;
    const bool is_from_srun = (line.starts_with("srun: ") || line.starts_with("slurmstepd")) &&
                              holds_any(line, {": Exited with exit code", ": Terminat", "*** STEP "});
    if (!is_in_notice && !is_from_srun) kept.push_back(line);
  }
  return kept;
}

std::string with_end_of_log(const std::string& what, const Path& log) {
  const std::string end = join(end_of_log(log, 3), " / ");
  return end.empty() ? what
                     : fmt::format("{}; the output ends: {}", what,
                                   end.substr(end.size() - std::min<std::size_t>(end.size(), 300)));
}

RankPhases phases_of(const Record& request, const StudyFolder& folder) {
  return {folder.notes_path(request.study_case->id), request.ranks};
}

/// The rank that died or our own message, if there is one; else what was said last.
std::string explain_failure(const Record& request, const ProcessOutcome& outcome, const StudyFolder& folder) {
  const Path log = folder.log_path(request.study_case->id);
  if (std::string cause = phases_of(request, folder).explain_failure(output_in(log)); !cause.empty())
    return cause;
  if (outcome.succeeded()) return with_end_of_log("the launch left no record", log);
  return with_end_of_log(
      outcome.ending == ProcessOutcome::Ending::killed
          ? fmt::format("the launch was ended by signal {} ({})", outcome.code, ::strsignal(outcome.code))
          : fmt::format("the launch exited with status {}", outcome.code),
      log);
}

/// What a launch did must be what was asked: the wrong launcher starts lone copies, and exits 0.
void require_as_asked(const Record& record, const Record& request) {
  if (record.ranks != request.ranks) {
    throw std::runtime_error(fmt::format(
        "{} were asked for, and MPI saw {}: the launcher belongs to another MPI; set SCALELAB_MPIRUN",
        counted(request.ranks, "rank"), record.ranks));
  }
  const std::optional<int> nodes = request.study_case->nodes;
  if (nodes && record.nodes && record.nodes != nodes) {
    throw std::runtime_error(
        fmt::format("it ran on {}, and not on {}", counted(*record.nodes, "node"), *nodes));
  }
  if (!std::ranges::equal(record.inputs, request.inputs, {}, &InputFile::digest, &InputFile::digest)) {
    throw std::runtime_error("an input file has changed since the study was planned");
  }
}

Record workload_record(const Record& request, const ProcessOutcome& outcome, const StudyFolder& folder) {
  const std::string& id = request.study_case->id;
  const bool has_record = std::filesystem::exists(folder.unverified_path(id));
  Record record = has_record ? record_from_json(read_file(folder.unverified_path(id))) : request;
  if (!has_record || (record.status == Status::ok && !outcome.succeeded()))
    throw std::runtime_error(explain_failure(request, outcome, folder));
  record.study_case = request.study_case;
  return record;
}

Record program_record(Record record, const ProcessOutcome& outcome, const StudyFolder& folder) {
  const std::string& id = record.study_case->id;
  if (!outcome.succeeded()) throw std::runtime_error(explain_failure(record, outcome, folder));
  try {
    read_figures({output_in(folder.log_path(id)), folder.run_path(id), outcome.seconds}, record);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(with_end_of_log(error.what(), folder.log_path(id)));
  }
  audit_placement(read_rank_notes(folder.notes_path(id)), record);
  for (InputFile& input : record.inputs) input = identify_input(input.path, digest_of_file(input.path));
  record.status = Status::ok;
  return record;
}

Record collect_record(const Record& request, const ProcessOutcome& outcome, const StudyFolder& folder) {
  Record failure = request;
  add_placement(read_rank_notes(folder.notes_path(request.study_case->id)), failure);
  if (outcome.ending == ProcessOutcome::Ending::timed_out) {
    failure.status = Status::timeout;
    failure.reason = fmt::format("ran past its timeout of {} s", *request.study_case->timeout_seconds);
    if (const std::string where = phases_of(request, folder).describe_standstill(outcome.stopped);
        !where.empty())
      failure.reason += ": " + where;
    return failure;
  }
  try {
    Record record = request.program ? program_record(request, outcome, folder)
                                    : workload_record(request, outcome, folder);
    require_as_asked(record, request);
    return record;
  } catch (const std::runtime_error& error) {
    failure.status = Status::failed;
    failure.reason = error.what();
    return failure;
  }
}

/// Open MPI's own reading of +n0 loses the node's slots.
void name_the_slots_node(const CaseInfo& info, Command& command) {
  const auto option = std::ranges::find(command.words, "--host");
  if (!info.slot || command.words.end() - option < 2) return;
  const std::string word = nth_node_word(info.slot->node);
  if (option[1].starts_with(word + ":"))
    option[1].replace(0, word.size(), slurm::allocated_hosts().at(info.slot->node));
}

std::optional<RunFolder> make_run_folder(const Record& request, const StudyFolder& folder) {
  if (!request.program) return std::nullopt;
  std::vector<Path> outputs;
  for (const auto& output : {request.program->metric, request.program->result}) {
    if (output && !output->file.empty()) outputs.push_back(Path(output->file).lexically_normal());
  }
  return RunFolder(folder.run_path(request.study_case->id), request.program->workdir, outputs);
}

/// Ranks that Slurm or ssh starts are not, so their processor time is not known here.
bool is_made_of_descendants(const Record& record, const StudyFolder& folder) {
  return !record.provenance.slurm.contains("job_id") && record.nodes == 1 &&
         phases_of(record, folder).are_all_local();
}

CaseOutcome launch_and_collect(const Record& request, const Command& command, const StudyFolder& folder,
                               const Provenance& provenance) {
  const CaseInfo& info = *request.study_case;
  File log(folder.log_path(info.id), File::Mode::append);
  const std::string heading = "$ " + one_line(command.as_typed()) + "\n";
  log.write_at(0, std::as_bytes(std::span(heading)));

  const FileDigests files_before = NamedFiles().of(request, command.environment);
  const BusySeconds busy_before = read_busy_seconds();
  const ProcessOutcome outcome = run_catching_signals(command, log, info.timeout_seconds.value());
  const BusySeconds busy_after = read_busy_seconds();
  if (outcome.ending == ProcessOutcome::Ending::interrupted)
    return {.signal = outcome.code, .seconds = outcome.seconds};

  Record record = collect_record(request, outcome, folder);
  record.study_case->command = command.words;
  if (request.program || record.status != Status::ok) {
    // A full disk is no fault of the case; and in output that it cut off, 12.5 may read as 1.
    folder.require_room();
    log.write_at(log.size(), std::as_bytes(std::span("\n", 1)));
    log.flush();
  }
  if (request.program) record.provenance = provenance;
  if (request.program && record.status == Status::ok) {
    note_named_files(files_before, NamedFiles().of(request, command.environment), record);
    if (is_made_of_descendants(record, folder)) {
      if (auto warning =
              contention_of(read_rank_notes(folder.notes_path(info.id)), Index{record.ranks} * record.threads,
                            outcome, busy_before, busy_after))
        record.warnings.push_back(std::move(*warning));
    }
  }
  return {.record = std::move(record), .seconds = outcome.seconds};
}

}  // namespace

CaseOutcome run_case(const Record& request, Command command, const StudyFolder& folder,
                     const Provenance& provenance, const ProgressSink& tell) {
  const CaseInfo& info = *request.study_case;
  const CaseClaim claim(folder.root(), info.id, info.timeout_seconds.value(), tell);
  if (folder.is_done(info.id)) return {.record = folder.find_record(info.id)};
  folder.set_aside_if_damaged(info.id, tell);

  const auto clear_traces = [&] {
    std::filesystem::remove(folder.unverified_path(info.id));
    std::filesystem::remove_all(folder.notes_path(info.id));
  };
  clear_traces();
  const std::optional<RunFolder> run_folder = make_run_folder(request, folder);
  if (run_folder) command.folder = folder.run_path(info.id);
  folder.require_room();
  make_directories(folder.notes_path(info.id));
  name_the_slots_node(info, command);

  CaseOutcome result = launch_and_collect(request, command, folder, provenance);
  for (const Path& changed : run_folder ? run_folder->tidy_up() : std::vector<Path>{}) {
    if (result.record)
      result.record->warnings.push_back(
          {"changed-input",
           fmt::format("{} changed during the launch, which reached it by a link", changed.string())});
  }
  if (result.record) folder.store_record(*result.record);
  clear_traces();
  return result;
}

std::string describe_outcome(const Record& record, const StudyFolder& folder) {
  if (record.status != Status::ok) {
    const Path log =
        folder.as_typed() / folder.log_path(record.study_case->id).lexically_relative(folder.root());
    return fmt::format("FAILED: {} (see {})", record.reason, log.string());
  }
  const std::string time = format_seconds(median(record.seconds) / static_cast<double>(record.steps));
  std::string text;
  if (record.program) {
    text = record.rate ? fmt::format("{} {}", record.rate->value, record.rate->unit) : time;
  } else {
    text = fmt::format("{} a step, {}", time,
                       record.rate ? with_prefix(record.rate->value, record.rate->unit) : "no rate");
  }
  for (const Warning& warning : record.warnings) text += fmt::format(" [{}]", warning.code);
  return text;
}

std::vector<std::string> end_of_log(const Path& path, Index lines) {
  if (!std::filesystem::exists(path)) return {};
  const std::string output = output_in(path);
  std::vector<std::string_view> all = without_launchers_epilogue(split(output, "\r\n"));
  std::erase_if(
      all, [](std::string_view line) { return line.find_first_not_of("-= \t") == std::string_view::npos; });
  all.erase(std::unique(all.begin(), all.end()), all.end());  // Ranks often fail in chorus.
  return {all.end() - std::min(std::ssize(all), lines), all.end()};
}

}  // namespace scalelab

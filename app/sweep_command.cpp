#include <fmt/format.h>

#include <csignal>
#include <cstdlib>

#include "app/build_info.hpp"
#include "app/command_line.hpp"
#include "app/commands.hpp"
#include "app/report_files.hpp"
#include "app/this_node.hpp"
#include "core/error.hpp"
#include "core/run_options.hpp"
#include "core/text.hpp"
#include "formats/text_lines.hpp"
#include "report/report.hpp"
#include "study/launch_command.hpp"
#include "study/study_file.hpp"
#include "study/sweep.hpp"

namespace scalelab {
namespace {

std::vector<OptionSpec> sweep_options() {
  return {{.name = "out",
           .type = OptionType::path,
           .help = "the study folder; a second call runs only what is missing or failed"},
          {.name = "dry-run", .type = OptionType::flag, .help = "print the launch lines, and run nothing"},
          {.name = "oversubscribe",
           .type = OptionType::flag,
           .help = "also run cases with more threads than cores; they get no speedup"}};
}

/// The flags that stand for keys of a study file.
std::vector<OptionSpec> series_flags() {
  return {
      {.name = "ranks", .type = OptionType::text, .help = "with a WORKLOAD: rank counts, such as 1,2,4,node"},
      {.name = "weak",
       .type = OptionType::flag,
       .help = "with a WORKLOAD: weak scaling, from size at the smallest count"},
      {.name = "weak-rule",
       .type = OptionType::text,
       .help = "with --weak: keep work (default) or memory per rank constant"},
      {.name = "launches",
       .type = OptionType::text,
       .help = "with a WORKLOAD: launches of each point (default 1)"},
      {.name = "timeout",
       .type = OptionType::text,
       .help = "with a WORKLOAD: time limit of each launch (default 30m)"}};
}

struct SweepRequest {
  Options options;
  Setting settings;
  /// What becomes the folder's study.toml.
  std::string text;
  Path file;
  bool is_from_flags = false;
};

CommandLine parse_with_one_operand(const std::vector<std::string>& arguments,
                                   const std::vector<OptionSpec>& specs) {
  CommandLine line = parse_command_line(arguments, specs);
  if (line.operands.empty())
    throw InputError("name a study file or a workload, as in: scalelab sweep first.toml --out out/first");
  if (line.operands.size() > 1) throw InputError(fmt::format("'{}' belongs to no option", line.operands[1]));
  return line;
}

SweepRequest request_from_file(const Invocation& invocation) {
  const std::string first = invocation.arguments.empty() ? "-" : invocation.arguments[0];
  if (!first.starts_with('-') && !std::filesystem::exists(first) &&
      first.find_first_of("./") == std::string::npos) {
    invocation.registry.find(first);  // It names the nearest workload.
  }
  const CommandLine line = parse_with_one_operand(invocation.arguments, sweep_options());
  SweepRequest request{
      .options = line.options, .text = read_text(line.operands[0]), .file = line.operands[0]};
  request.settings = parse_settings(request.text, request.file);
  return request;
}

Setting list_setting(const std::string& key, const std::vector<std::string>& words) {
  Setting list{.kind = Setting::Kind::list, .key = key};
  for (const std::string& word : words) list.items.push_back({.key = key, .text = word});
  return list;
}

/// Flags become the keys of a study, so that both ways in are checked, swept and stored alike.
SweepRequest request_from_flags(const Invocation& invocation) {
  const WorkloadInfo info = invocation.registry.find(invocation.arguments[0]).info();
  std::vector<OptionSpec> keys = run_options(info);
  for (OptionSpec& spec : keys) {
    if (spec.type == OptionType::integer || spec.type == OptionType::real || spec.type == OptionType::choice)
      spec.type = OptionType::text;
  }
  for (const OptionSpec& spec : series_flags()) keys.push_back(spec);
  std::vector<OptionSpec> specs = sweep_options();
  specs.insert(specs.end(), keys.begin(), keys.end());

  SweepRequest request{.options = parse_with_one_operand(invocation.arguments, specs).options,
                       .file = info.name,
                       .is_from_flags = true};
  std::vector<Setting>& items = request.settings.items;
  request.settings.kind = Setting::Kind::table;
  items.push_back({.key = "workload", .text = info.name});
  for (const OptionSpec& spec : keys) {
    if (!request.options.has(spec.name)) continue;
    const std::string text = to_text(request.options.all().at(spec.name));
    const std::vector<std::string_view> pieces = split(text, ", ");
    if (spec.name == "weak") {
      items.push_back({.key = "scaling", .text = "weak"});
    } else if (spec.type == OptionType::path) {
      items.push_back({.key = spec.name, .text = std::filesystem::absolute(text)});
    } else if (spec.type == OptionType::paths) {
      items.push_back(list_setting(spec.name, *request.options.find<std::vector<std::string>>(spec.name)));
      for (Setting& path : items.back().items) path.text = std::filesystem::absolute(path.text);
    } else {
      items.push_back(pieces.size() > 1 ? list_setting(spec.name, {pieces.begin(), pieces.end()})
                                        : Setting{.key = spec.name, .text = text});
    }
  }
  if (!request.options.has("ranks") && !request.options.has("threads"))
    throw InputError("give the counts to sweep, as in --ranks 1,2,4");
  request.text = to_toml(request.settings);
  return request;
}

void tell_user(const std::string& line) { fmt::print(stderr, "{}\n", one_line(line)); }

void require_a_launcher() {
  if (std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr || std::getenv("PMI_SIZE") != nullptr) {
    throw InputError("sweep starts mpirun itself: run it without mpirun or srun in front");
  }
  if (!find_program(find_mpirun()))
    throw InputError(fmt::format("cannot find {}; load your MPI, or set SCALELAB_MPIRUN", find_mpirun()));
}

int run_and_report(const SweepRequest& request, const std::vector<Case>& cases, StudyFolder& folder,
                   const SweepSettings& settings) {
  require_a_launcher();
  folder.open_for_writing();
  std::error_code ignored;
  if (!std::filesystem::equivalent(request.file, folder.root() / "study.toml", ignored))
    folder.save_study(request.text);
  // Sweeps from flags add up in one folder; a study file stands for the whole of its study.
  if (const int moved = request.is_from_flags ? 0 : folder.set_aside_outdated(cases); moved > 0) {
    tell_user(fmt::format("The study or its input has changed: moved {} to {}", counted(moved, "record"),
                          (folder.root() / "superseded").string()));
  }

  const SweepTally tally = run_sweep(cases, folder, settings);
  if (tally.signal != 0) {
    tell_user("Interrupted. The same command goes on from here.");
    std::raise(tally.signal);  // So that a calling script stops as well.
    return exit_failed;
  }
  tell_user(fmt::format("{} measured, {} already done, {} skipped, {} failed", tally.measured, tally.reused,
                        tally.skipped, tally.failed));
  tell_user("");
  const Analysis analysis = analyse_paths({folder.root()}, false);
  fmt::print("{}", text_report(analysis));
  write_report_files(analysis, folder.report_folder());
  return tally.failed > 0 ? exit_failed : exit_ok;
}

}  // namespace

int sweep_command(const Invocation& invocation) {
  if (asks_for_help(invocation.arguments)) {
    std::vector<OptionSpec> specs = sweep_options();
    for (const OptionSpec& spec : series_flags()) specs.push_back(spec);
    print_help(
        "Usage: scalelab sweep STUDY.toml --out DIR [options]\n"
        "       scalelab sweep WORKLOAD --ranks 1,2,4 --out DIR [options] [options of run]\n\n"
        "Launches each case with mpirun, then writes the tables and figures. An option of run that is given\n"
        "several values, as in --device cpu,gpu, makes a curve for each.",
        specs, "  scalelab sweep nbody --size 32768 --ranks 1,2,4 --out out/nbody");
    return exit_ok;
  }
  const bool names_workload =
      !invocation.arguments.empty() && invocation.registry.contains(invocation.arguments[0]);
  const SweepRequest request =
      names_workload ? request_from_flags(invocation) : request_from_file(invocation);
  const Study study = read_study(request.settings, request.file, invocation.registry);
  const bool is_dry_run = request.options.flag("dry-run");
  if (!request.options.has("out") && !is_dry_run)
    throw InputError("name a folder for the records with --out");

  const SweepSettings settings{.program = this_program(),
                               .commit = build_commit(),
                               .node = survey_this_node(),
                               .may_oversubscribe = request.options.flag("oversubscribe"),
                               .tell = tell_user};
  const std::vector<Case> cases = plan_cases(study, settings.node);
  StudyFolder folder(request.options.find<std::string>("out").value_or("out"));
  if (!is_dry_run) return run_and_report(request, cases, folder, settings);
  fmt::print("{}", describe_sweep(cases, folder, settings));
  return exit_ok;
}

}  // namespace scalelab

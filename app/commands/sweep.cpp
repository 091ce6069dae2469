#include <fmt/format.h>

#include <csignal>

#include "app/commands.hpp"
#include "app/study_input.hpp"
#include "app/study_probe.hpp"
#include "app/this_node.hpp"
#include "core/error.hpp"
#include "core/run_options.hpp"
#include "core/text.hpp"
#include "study/plan/study_file.hpp"
#include "study/sweep.hpp"

namespace scalelab {
namespace {

std::vector<OptionSpec> sweep_options() {
  return {{.name = "out",
           .type = OptionType::path,
           .help = "the study folder; a second call runs only what is missing, failed or disturbed"},
          {.name = "site",
           .type = OptionType::path,
           .help = "a site file, for its launcher, wrapper and node shape"},
          {.name = "dry-run", .type = OptionType::flag, .help = "print the launch lines, and run nothing"},
          {.name = "oversubscribe",
           .type = OptionType::flag,
           .help = "also run cases with more threads than cores; they get no speedup"},
          remeasure_option(),
          no_probe_option()};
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
  SettingsFile study;
};

constexpr const char* sweep_operand =
    "a study file or a workload, as in: scalelab sweep first.toml --out out/first";

SweepRequest request_from_file(const Invocation& invocation) {
  const std::string first = invocation.arguments.empty() ? "-" : invocation.arguments[0];
  if (!first.starts_with('-') && !std::filesystem::exists(first) &&
      first.find_first_of("./") == std::string::npos) {
    invocation.registry.find(first);  // It names the nearest workload.
  }
  const CommandLine line = parse_with_one_operand(invocation.arguments, sweep_options(), sweep_operand);
  return {line.options, read_settings_file(line.operands[0])};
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

  SweepRequest request{.options = parse_with_one_operand(invocation.arguments, specs, sweep_operand).options};
  request.study.settings.kind = Setting::Kind::table;
  std::vector<Setting>& items = request.study.settings.items;
  items.push_back({.key = "name", .text = info.name});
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
  request.study.text = to_toml(request.study.settings);
  return request;
}

int run_and_report(const std::vector<Case>& cases, const StudyFolder& folder, const SweepSettings& settings) {
  const SweepTally tally = run_sweep(cases, folder, settings);
  if (tally.signal != 0) {
    tell_user("Interrupted. The same command goes on from here.");
    std::raise(tally.signal);  // So that a calling script stops as well.
    return exit_failed;
  }
  tell_user(fmt::format(
      "{} measured, {} already done, {} skipped, {} failed{}", tally.measured, tally.reused, tally.skipped,
      tally.failed,
      tally.disturbed > 0
          ? fmt::format("; {} stayed disturbed, and the same command tries again", tally.disturbed)
          : ""));
  tell_user("");
  const bool results_disagree = report_folder(folder);
  std::ranges::for_each(tally.advice, tell_user);
  return tally.failed > 0 || results_disagree ? exit_failed : exit_ok;
}

}  // namespace

int sweep_command(const Invocation& invocation) {
  if (asks_for_help(invocation.arguments)) {
    std::vector<OptionSpec> specs = sweep_options();
    for (const OptionSpec& spec : series_flags()) specs.push_back(spec);
    print_help(
        "Usage: scalelab sweep STUDY.toml --out DIR [options]\n"
        "       scalelab sweep WORKLOAD --ranks 1,2,4 --out DIR [options] [options of run]\n\n"
        "Launches each case, here or in the Slurm allocation that it is in, then writes the tables and\n"
        "figures. An option of run that is given several values, as in --device cpu,gpu, makes a curve\n"
        "for each.",
        specs, "  scalelab sweep nbody --size 32768 --ranks 1,2,4 --out out/nbody");
    return exit_ok;
  }
  const bool names_workload =
      !invocation.arguments.empty() && invocation.registry.contains(invocation.arguments[0]);
  const SweepRequest request =
      names_workload ? request_from_flags(invocation) : request_from_file(invocation);
  const Study study = read_study(request.study.settings, request.study.path, invocation.registry);
  const SettingsFile site = site_file_of(request.options);
  const bool is_dry_run = request.options.flag("dry-run");
  if (!request.options.has("out") && !is_dry_run)
    throw InputError("name a folder for the records with --out");

  if (is_a_rank()) throw InputError("sweep starts the ranks itself: run it without mpirun or srun in front");
  const SweepSettings settings{.platforms = platforms_here(slurm::read_site(site.settings)),
                               .may_oversubscribe = request.options.flag("oversubscribe"),
                               .repeats = repeat_rules(request.options),
                               .context = launch_context(invocation.words)};
  StudyFolder folder(request.options.find<std::string>("out").value_or("out"));
  const std::vector<Case> cases = plan_cases(study, settings.platforms, folder.curve_ids());
  require_safe_study(folder, request.study, site, cases);
  const auto cases_to_probe_for = [&] {
    return request.options.flag("no-probe") ? std::vector<const Case*>{}
                                            : cases_to_launch(cases, folder, settings);
  };
  if (is_dry_run) {
    fmt::print("{}{}", describe_sweep(cases, folder, settings), describe_probe(cases_to_probe_for(), folder));
    return exit_ok;
  }
  require_programs(cases, folder, settings);
  prepare_folder(folder, request.study, site, cases);
  probe_for_sweep(cases_to_probe_for(), settings.platforms, folder);
  return run_and_report(cases, folder, settings);
}

}  // namespace scalelab

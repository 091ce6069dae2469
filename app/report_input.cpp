#include "app/report_input.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/machine_file.hpp"
#include "formats/plan_file.hpp"
#include "formats/text_lines.hpp"
#include "formats/timings/timing_file.hpp"
#include "model/redactor.hpp"
#include "study/folder/study_folder.hpp"

namespace scalelab {
namespace {

std::string text_of(const Options& options, const std::string& name) {
  return options.find<std::string>(name).value_or("");
}

void warn_left_out(std::string_view what) { fmt::print(stderr, "scalelab: warning: left out {}\n", what); }

/// One number, or some of `parts` with one each: "2.5" or "core=0.05,gpu=2.5".
std::map<std::string, double> parse_by_part(const Options& options, const std::string& name,
                                            const std::set<std::string>& parts, std::string_view examples) {
  const std::string typed = text_of(options, name);
  std::map<std::string, double> numbers;
  for (const std::string_view piece : split(typed, ",")) {
    const std::size_t equals = piece.find('=');
    std::string part = equals == std::string_view::npos ? "" : lower_case(trim(piece.substr(0, equals)));
    if (part.ends_with('s')) part.pop_back();
    const double number = parse_real(piece.substr(equals + 1)).value_or(0);
    const bool is_known = equals == std::string_view::npos ? piece == typed : parts.contains(part);
    if (!is_known || !(number > 0 && number < 1e9) || !numbers.emplace(part, number).second)
      throw InputError(fmt::format("--{} must be such as {}; it is '{}'", name, examples, typed));
  }
  return numbers;
}

StudyFiles read_study_files(const Path& folder) {
  namespace fs = std::filesystem;
  StudyFiles files;
  if (!fs::is_directory(folder / "records")) return files;
  // They are for their owner alone, and a colleague's report goes without.
  const auto text_if_readable = [](const Path& path) {
    return ::access(path.c_str(), R_OK) == 0 ? read_text(path) : "";
  };
  files.study_text = text_if_readable(folder / "study.toml");
  files.site_text = text_if_readable(folder / "site.toml");
  for (const Path& path : StudyFolder(folder).machine_files()) {
    try {
      files.machines.push_back(read_machine_file(path));
    } catch (const InputError& error) {
      warn_left_out(error.what());
    }
  }
  return files;
}

/// A folder goes by its last name, and by as many before it as tell it from the others.
std::string shortest_distinct_ending(const Path& folder, const std::set<Path>& folders) {
  Path ending = folder.filename();
  const auto has_it = [&](const Path& other) {
    return other != folder && other.string().ends_with("/" + ending.string());
  };
  for (Path rest = folder.parent_path(); rest.has_relative_path() && std::ranges::any_of(folders, has_it);
       rest = rest.parent_path()) {
    // The name of a home folder is a user's, so the path is left whole, to be hidden as a private one.
    if (rest.parent_path().filename() == "home") return folder;
    ending = rest.filename() / ending;
  }
  return ending;
}

void add_records(Evidence& evidence, const std::vector<Path>& paths) {
  StoredRecords stored = load_records(paths);
  if (stored.records.empty()) {
    throw InputError(stored.complaints.empty()
                         ? fmt::format("there are no records in {}", join({paths.begin(), paths.end()}, ", "))
                         : join(stored.complaints, "\n"));
  }
  for (const std::string& complaint : stored.complaints) warn_left_out(complaint);

  std::set<Path> folders;
  for (const auto& entry : stored.records) folders.insert(entry.second);
  std::map<Path, std::string> names;
  for (const Path& folder : folders) names[folder] = shortest_distinct_ending(folder, folders);
  evidence.records.reserve(stored.records.size());
  for (auto& [record, folder] : stored.records) {
    const std::string& source = names[folder];
    if (!evidence.study_files.contains(source)) evidence.study_files[source] = read_study_files(folder);
    evidence.records.push_back({Redactor().record(std::move(record)), source});
  }
}

}  // namespace

std::vector<OptionSpec> reading_options() {
  using enum OptionType;
  return {
      {.name = "weak", .type = flag, .help = "tables, and records that belong to no study, are weak scaling"},
      {.name = "count", .type = text, .help = "a table's column of counts, by name or number; or none"},
      {.name = "value",
       .type = text,
       .help = "its column of times or rates; several, with commas, are a series each"},
      {.name = "series", .type = text, .help = "its column of series names, or none"},
      {.name = "kind",
       .type = choice,
       .help = "what its values are",
       .choices = {"time", "rate", "rate-per-unit"}}};
}

std::vector<OptionSpec> analysis_options() {
  using enum OptionType;
  return {{.name = "baseline",
           .type = text,
           .help = "SERIES, or SERIES@COUNT: what speedups are over (default: each series' smallest count)"},
          {.name = "axis",
           .type = choice,
           .help = "what to count in",
           .choices = {"cores", "gpus", "nodes", "ranks"}},
          {.name = "problem", .type = text, .help = "one problem for all programs and tables that name none"},
          {.name = "efficiency", .type = text, .help = "that a count must keep (default 75%)"},
          {.name = "per-doubling",
           .type = real,
           .help = "in its place, the speedup that each doubling must bring, such as 1.5",
           .min = 1,
           .max = 2},
          {.name = "amount",
           .type = text,
           .help = "a run, for its hours, energy and cost: such as '500 ns' or '1e6 steps'"},
          {.name = "price",
           .type = text,
           .help = "of an hour: 2.5 for what is counted, or core=0.05,gpu=2.5, or node=12"},
          {.name = "currency", .type = text, .help = "of the prices, for the headings"},
          {.name = "per-node",
           .type = text,
           .help = "what a node has, where the input does not say: 128, or core=128,gpu=4"},
          {.name = "plan",
           .type = path,
           .help = "a table of planned runs (name, runs, amount, count), for a budget"},
          {.name = "probe",
           .type = path,
           .help = "a machine file for the roofline, in place of the study folder's"}};
}

Evidence load_evidence(const std::vector<Path>& paths, const Options& options) {
  Evidence evidence;
  const TableHints hints{text_of(options, "count"), text_of(options, "value"), text_of(options, "kind"),
                         text_of(options, "series")};
  std::vector<Path> of_records;
  std::set<Path> seen;
  for (const Path& path : paths) {
    if (path.extension() == ".toml" && !std::filesystem::is_directory(path))
      throw InputError(fmt::format(
          "{} holds settings, not timings: name the folder that sweep or submit wrote", path.string()));
    if (!std::filesystem::exists(path) || !is_timing_table(path)) {
      of_records.push_back(path);
    } else if (seen.insert(std::filesystem::weakly_canonical(path)).second) {
      evidence.tables.push_back(read_timing_table(path, hints));
    }
  }
  if (!of_records.empty()) add_records(evidence, of_records);
  for (const char* option : {"count", "value", "series", "kind"}) {
    if (options.has(option) && evidence.tables.empty())
      throw InputError(fmt::format("--{} is for tables, and none is named", option));
  }
  if (options.has("probe")) {
    const Machine machine = read_machine_file(options.text("probe"));
    for (auto& entry : evidence.study_files) entry.second.machines = {machine};
  }
  if (options.has("plan")) evidence.plan = read_plan_file(options.text("plan"));
  return evidence;
}

double parse_share(const Options& options, const std::string& name) {
  const std::string& typed = options.text(name);
  const bool is_percent = typed.ends_with('%');
  const double value = parse_real(typed.substr(0, typed.size() - (is_percent ? 1 : 0))).value_or(-1);
  if (!is_percent && value == 1)
    throw InputError(fmt::format("--{} 1 could be 1% or 100%; write which", name));
  const double fraction = is_percent || value > 1 ? value / 100 : value;
  if (!(fraction >= 0 && fraction <= 10))
    throw InputError(fmt::format("--{} must be such as 5% or 0.75, and is '{}'", name, typed));
  return fraction;
}

AnalysisSettings analysis_settings(const Options& options) {
  AnalysisSettings settings{.loose_are_weak = options.flag("weak"),
                            .baseline = text_of(options, "baseline"),
                            .axis = from_spelling<CountUnit>(text_of(options, "axis")).value(),
                            .problem = text_of(options, "problem"),
                            .threshold = {.gain_per_doubling = options.find<double>("per-doubling")},
                            .prices = parse_by_part(options, "price", {"core", "gpu", "node"},
                                                    "2.5, or core=0.05,gpu=2.5, or node=12"),
                            .currency = text_of(options, "currency")};
  if (options.has("efficiency") && options.has("per-doubling"))
    throw InputError("give --efficiency or --per-doubling, not both");
  if (options.has("efficiency")) settings.threshold.efficiency = parse_share(options, "efficiency");
  if (options.has("amount")) settings.amount = parse_amount(options.text("amount"));
  for (const auto& [part, count] :
       parse_by_part(options, "per-node", {"core", "gpu"}, "128, or core=128,gpu=4")) {
    if (count != std::floor(count) || count > 1e5)
      throw InputError(fmt::format("--per-node cannot be {}", count));
    settings.per_node[part] = static_cast<int>(count);
  }
  return settings;
}

}  // namespace scalelab

#include "study/plan/cases.hpp"

#include <fmt/format.h>

#include <set>

#include "core/error.hpp"
#include "core/run_options.hpp"
#include "core/text.hpp"
#include "model/request.hpp"
#include "study/launch/process.hpp"
#include "study/plan/capacity.hpp"
#include "study/program/placeholders.hpp"

namespace scalelab {
namespace {

/// Changes whenever the curve would measure something else. Adding counts or launches does not.
std::string identify_curve(const CurvePlan& curve, Options options, const std::vector<InputFile>& inputs,
                           const SettledCount& first) {
  for (const char* untimed : {"input", "output", "json", "energy-window"}) options.erase(untimed);
  std::vector<std::string> words = options.to_arguments();
  words.insert(words.end(),
               {curve.name, curve.workload != nullptr ? curve.workload->info().name : "", curve.problem});
  if (curve.weak)
    words.push_back(fmt::format("weak {} from {}", static_cast<int>(*curve.weak), first.resources));
  if (curve.survey) words.push_back(fmt::format("survey {} of {}", curve.survey->of_gpus, first.ranks));
  const Count& count = curve.counts.front();
  if (count.nodes) words.push_back(fmt::format("{} on each node", first.ranks / first.nodes));
  const bool threads_are_counts =
      std::ranges::any_of(curve.counts, [&](const Count& other) { return other.threads != count.threads; });
  if (!threads_are_counts) words.push_back(fmt::format("{} threads", count.threads));
  for (const InputFile& input : inputs) words.push_back(input.digest);
  const auto add_pairs = [&](const Placeholders& pairs) {
    for (const auto& [name, value] : pairs) words.push_back(fmt::format("{}={}", name, value));
  };
  add_pairs(curve.launch.environment);
  add_pairs(curve.parameters);
  words.insert(words.end(), curve.launch.launcher_arguments.begin(), curve.launch.launcher_arguments.end());
  if (curve.program) {
    Record holder{.program = curve.program};
    holder.program->workdir.clear();  // A study that is moved with its files stays the same study.
    words.push_back(to_json(holder));
  }
  return format_digest(digest_of(shell_command(words))).substr(0, 12);
}

std::string case_id(const Record& request, const Placeholders& per_count) {
  const CaseInfo& info = *request.study_case;
  std::string id = fmt::format("{}-{}x{}-", slug_of(info.series), request.ranks, request.threads);
  if (info.slot)
    id += fmt::format("n{}{}-", info.slot->node, info.slot->gpu ? fmt::format("g{}", *info.slot->gpu) : "");
  id += fmt::format("{}-{}", info.launch, info.curve_id);
  return per_count.empty() ? id : fmt::format("{}-{:.6}", id, format_digest(digest_of(request.title)));
}

Case workload_case(const CurvePlan& curve, const Problem& base, const SettledCount& count, double growth) {
  const Workload& workload = *curve.workload;
  const bool grows = curve.weak && growth > 1;
  Case item{.options = grows ? workload.grow(base, growth, *curve.weak) : curve.options};
  const Problem problem = grows ? describe_problem(workload, item.options) : base;
  item.options.set("threads", Index{count.threads});
  item.memory = workload.memory_per_rank(problem, {device_of(item.options), count.ranks, count.threads});
  item.request = blank_record(workload, problem);
  item.launch = curve.launch;
  return item;
}

Case program_case(const CurvePlan& curve, const SettledCount& count) {
  const bool on_gpu = device_of(curve.options) == DeviceKind::gpu;
  Placeholders values = count.values;
  values.insert(curve.parameters.begin(), curve.parameters.end());
  values.insert({{"ranks", std::to_string(count.ranks)},
                 {"threads", std::to_string(count.threads)},
                 {"nodes", std::to_string(count.nodes)},
                 {"gpus", std::to_string(on_gpu ? count.resources : 0)}});
  Case item{
      .request = {.workload = "command",
                  .device = on_gpu ? "gpu" : "cpu",
                  .steps = curve.options.find<Index>("steps").value_or(1),
                  .smt = curve.options.flag("smt"),
                  // Nothing is known of a program's work, but that a weak study grows it with the count.
                  .work = curve.weak ? static_cast<double>(count.resources) : 1,
                  .program = fill_in(*curve.program, values)},
      .options = curve.options,
      .launch = curve.launch};
  for (auto& variable : item.launch.environment) variable.second = fill_in(variable.second, values);
  for (const auto& [name, value] : curve.parameters) item.request.parameters.set(name, value);
  if (values.contains("size")) item.request.size = parse_integer(values["size"]).value_or(0);
  std::vector<std::string> particulars;
  for (const auto& [name, value] : count.values) particulars.push_back(fmt::format("{}={}", name, value));
  item.request.title = join(particulars, ", ");
  return item;
}

/// The program, if it is given by a path, and the files in the working folder that its arguments name.
std::vector<std::string> program_inputs(const CurvePlan& curve) {
  std::vector<std::string> paths;
  const ProgramInfo& program = *curve.program;
  for (const std::string& word : program.command) {
    const auto text = try_fill_in(word, curve.parameters);
    const bool is_program = &word == program.command.data();
    if (!text || (is_program ? text->find('/') == std::string::npos : text->starts_with('/'))) continue;
    std::error_code ignored;
    const Path path = Path(program.workdir) / *text;
    if (std::filesystem::is_regular_file(path, ignored)) paths.push_back(path);
  }
  return paths;
}

class CasePlanner {
 public:
  CasePlanner(const Study& study, const Platforms& platforms) : study_(study), platforms_(platforms) {}

  void add_curve(const CurvePlan& curve, int order) {
    const Platform& platform = platforms_.of(device_of(curve.options));
    const Problem base =
        curve.program ? Problem{.options = curve.options} : describe_problem(*curve.workload, curve.options);
    const std::vector<SettledCount> counts = settle_counts(curve, platform);
    const std::vector<InputFile> inputs =
        identify(curve.program ? program_inputs(curve) : curve.options.inputs());
    const std::string curve_id = identify_curve(curve, base.options, inputs, counts.front());
    for (const SettledCount& count : counts) {
      const double growth =
          static_cast<double>(count.resources) / static_cast<double>(counts.front().resources);
      Case item = curve.program ? program_case(curve, count) : workload_case(curve, base, count, growth);
      item.nodes = item.job_nodes = count.nodes;
      item.request.inputs = inputs;
      item.request.ranks = count.ranks;
      item.request.threads = count.threads;
      item.request.study_case =
          CaseInfo{.study = study_.name,
                   .series = curve.name,
                   .curve_id = curve_id,
                   .order = order,
                   .scaling = curve.weak ? "weak" : "strong",
                   .nodes = count.is_in_nodes ? std::optional(count.nodes) : std::nullopt,
                   .swept = curve.swept,
                   .best_of = curve.best_of,
                   .timeout_seconds = curve.launch.timeout_seconds,
                   .problem = curve.problem};
      if (curve.survey) {
        add_survey(item, *curve.survey, platform.node, count.values);
      } else {
        add_launches(item, count.values);
      }
    }
  }

  std::vector<Case> finish() {
    separate_destinations();
    std::ranges::stable_sort(cases_, {}, [](const Case& item) { return item.info().launch; });
    return std::move(cases_);
  }

 private:
  void add_launches(Case item, const Placeholders& per_count) {
    CaseInfo& info = *item.request.study_case;
    for (info.launch = 1; info.launch <= item.launch.launches; ++info.launch) {
      info.id = case_id(item.request, per_count);
      if (ids_.insert(info.id).second) cases_.push_back(item);
    }
    if (std::ssize(cases_) > most_cases)
      throw InputError(fmt::format("the study has more than {} cases", with_commas(most_cases)));
  }

  void add_survey(Case item, const Survey& survey, const NodeShape& node, const Placeholders& per_count) {
    item.job_nodes = survey.nodes.value_or(platforms_.allocated_nodes.value_or(most_nodes_of_any_curve()));
    for (int index = 0; index < item.job_nodes; ++index) {
      for (int gpu = 0; gpu < (survey.of_gpus ? std::max(1, node.gpus) : 1); ++gpu) {
        item.request.study_case->slot = {index, survey.of_gpus ? std::optional(gpu) : std::nullopt};
        add_launches(item, per_count);
      }
    }
  }

  int most_nodes_of_any_curve() const {
    int most = 1;
    for (const CurvePlan& curve : study_.curves) {
      most = std::max(most, settle_counts(curve, platforms_.of(device_of(curve.options))).back().nodes);
    }
    return most;
  }

  std::vector<InputFile> identify(const std::vector<std::string>& paths) {
    std::vector<InputFile> inputs;
    for (const std::string& path : paths) {
      if (!known_inputs_.contains(path)) known_inputs_[path] = identify_input(path, digest_of_file(path));
      inputs.push_back(known_inputs_[path]);
    }
    return inputs;
  }

  /// Cases that would write one file each get their id into its name.
  void separate_destinations() {
    for (const char* option : {"output", "json"}) {
      std::map<std::string, std::vector<Case*>> writers;
      for (Case& item : cases_) {
        if (item.options.has(option)) writers[item.options.text(option)].push_back(&item);
      }
      for (const auto& [name, items] : writers) {
        require_writable(name);
        for (Case* item : items) {
          Path path = name;
          if (items.size() > 1) path.replace_extension(item->info().id + path.extension().string());
          item->options.set(option, path.string());
        }
      }
    }
  }

  const Study& study_;
  const Platforms& platforms_;
  std::map<std::string, InputFile> known_inputs_;
  std::set<std::string> ids_;
  std::vector<Case> cases_;
};

}  // namespace

int Case::gpus_per_node() const {
  if (device() == DeviceKind::cpu) return 0;
  if (options.flag("share-gpu")) return 1;
  return static_cast<int>(
      ceil_div(ranks_per_node(), request.program ? request.program->ranks_per_gpu.value_or(1) : 1));
}

void require_program(const Case& item) {
  const std::string& name = item.request.program->command[0];
  if (find_program(name)) return;
  const bool lies_in_workdir = name.find('/') == std::string::npos &&
                               std::filesystem::exists(Path(item.request.program->workdir) / name);
  throw InputError(
      fmt::format("in '{}', {} is not a program that can be run{}", item.info().series, name,
                  lies_in_workdir ? fmt::format("; did you mean ./{}?", name) : ", or is not on PATH"));
}

std::string case_label(const Record& request) {
  const CaseInfo& info = *request.study_case;
  std::string text = info.series;
  if (!info.swept.has("scaling") && info.scaling == "weak") text += ", weak";
  if (info.nodes) text += ", " + counted(*info.nodes, "node");
  text += ", " + counted(request.ranks, "rank");
  if (request.threads > 1) text += " x " + counted(request.threads, "thread");
  for (const auto& [key, value] : info.best_of.all()) {
    if (key != "threads") text += fmt::format(", {}={}", key, to_text(value));
  }
  if (info.slot) text += fmt::format(", node {}", info.slot->node);
  if (info.slot && info.slot->gpu) text += fmt::format(", GPU {}", *info.slot->gpu);
  return info.launch > 1 ? fmt::format("{}, launch {}", text, info.launch) : text;
}

std::vector<Case> plan_cases(const Study& study, const Platforms& platforms) {
  CasePlanner planner(study, platforms);
  int order = 0;
  for (const CurvePlan& curve : study.curves) {
    try {
      planner.add_curve(curve, order++);
    } catch (const InputError& error) {
      throw InputError(curve.place.empty()
                           ? error.what()
                           : fmt::format("{}: in '{}', {}", curve.place, curve.name, error.what()));
    }
  }
  return planner.finish();
}

}  // namespace scalelab

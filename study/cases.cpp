#include "study/cases.hpp"

#include <fmt/format.h>

#include <cctype>
#include <set>

#include "core/error.hpp"
#include "core/run_options.hpp"
#include "core/text.hpp"

namespace scalelab {
namespace {

/// Ranks in all, with "node" and "fill" settled.
struct SettledCount {
  int ranks;
  int threads;
  std::optional<int> nodes;
  /// What weak scaling grows the problem by: cores or GPUs.
  Index resources;
};

std::vector<SettledCount> settle_counts(const CurvePlan& curve, const NodeShape& node) {
  const bool on_gpu = device_of(curve.options) == DeviceKind::gpu;
  const int cores = curve.options.flag("smt") ? node.hardware_threads : node.cores;
  std::map<std::pair<Index, int>, SettledCount> points;
  for (const Count& count : curve.counts) {
    int ranks = count.ranks;
    if (ranks == whole_node) ranks = std::max(1, on_gpu ? node.gpus : cores / std::max(1, count.threads));
    const int threads = count.threads == whole_node ? std::max(1, cores / ranks) : count.threads;
    const Index all_ranks = Index{ranks} * count.nodes.value_or(1);
    if (all_ranks * threads > INT32_MAX) throw InputError(fmt::format("{} ranks are too many", all_ranks));
    const SettledCount point{static_cast<int>(all_ranks), threads, count.nodes,
                             all_ranks * (on_gpu ? 1 : threads)};
    // A GPU curve has one point for each number of GPUs: the one with the most threads.
    SettledCount& kept = points.emplace(std::pair(point.resources, point.ranks), point).first->second;
    kept.threads = std::max(kept.threads, threads);
  }
  std::vector<SettledCount> ascending;
  for (const auto& entry : points) ascending.push_back(entry.second);
  return ascending;
}

std::string slug_of(std::string_view name) {
  std::string slug;
  for (const unsigned char c : name) {
    if (c < 0x80 && std::isalnum(c) != 0) {
      slug += static_cast<char>(std::tolower(c));
    } else if (!slug.empty() && slug.back() != '-') {
      slug += '-';
    }
  }
  slug = slug.substr(0, 60);
  return slug.empty() || slug.back() == '-' ? slug : slug + '-';
}

/// Changes whenever the curve would measure something else. Adding counts or launches does not.
std::string identify_curve(const CurvePlan& curve, const Problem& base, const std::vector<InputFile>& inputs,
                           const SettledCount& first) {
  Options options = base.options;
  for (const char* place_only : {"input", "output", "json"}) options.erase(place_only);
  std::vector<std::string> words = options.to_arguments();
  words.insert(words.end(), {curve.name, curve.workload->info().name, curve.problem});
  if (curve.weak)
    words.push_back(fmt::format("weak {} from {}", static_cast<int>(*curve.weak), first.resources));
  const Count& count = curve.counts.front();
  if (count.nodes) words.push_back(fmt::format("{} on each node", first.ranks / *first.nodes));
  const bool threads_are_counts =
      std::ranges::any_of(curve.counts, [&](const Count& other) { return other.threads != count.threads; });
  if (!threads_are_counts) words.push_back(fmt::format("{} threads", count.threads));
  for (const InputFile& input : inputs) words.push_back(input.digest);
  for (const auto& [name, value] : curve.launch.environment)
    words.push_back(fmt::format("{}={}", name, value));
  words.insert(words.end(), curve.launch.launcher_arguments.begin(), curve.launch.launcher_arguments.end());
  return format_digest(digest_of(shell_command(words))).substr(0, 12);
}

class CasePlanner {
 public:
  CasePlanner(const Study& study, const NodeShape& node) : study_(study), node_(node) {}

  void add_curve(const CurvePlan& curve, int order) {
    const Workload& workload = *curve.workload;
    const Problem base = describe_problem(workload, curve.options);
    const std::vector<SettledCount> points = settle_counts(curve, node_);
    const std::vector<InputFile> inputs = identify(curve.options.inputs());
    CaseInfo info{.study = study_.name,
                  .series = curve.name,
                  .curve_id = identify_curve(curve, base, inputs, points.front()),
                  .order = order,
                  .scaling = curve.weak ? "weak" : "strong",
                  .swept = curve.swept,
                  .problem = curve.problem};
    for (const SettledCount& point : points) {
      const double factor =
          static_cast<double>(point.resources) / static_cast<double>(points.front().resources);
      Case item{
          .options = curve.weak && factor > 1 ? workload.grow(base, factor, *curve.weak) : curve.options,
          .launch = curve.launch};
      item.options.set("threads", Index{point.threads});
      const Problem problem = item.options.has("input") ? base : describe_problem(workload, item.options);
      item.memory = workload.memory_per_rank(problem, {device_of(item.options), point.ranks, point.threads});
      item.request = blank_record(workload, problem);
      item.request.inputs = inputs;
      item.request.ranks = point.ranks;
      item.request.threads = point.threads;
      info.nodes = point.nodes;
      for (info.launch = 1; info.launch <= curve.launch.launches; ++info.launch) {
        item.request.study_case = info;
        item.id = fmt::format("{}{}x{}-{}-{}", slug_of(curve.name), point.ranks, point.threads, info.launch,
                              info.curve_id);
        if (ids_.insert(item.id).second) cases_.push_back(item);
      }
    }
  }

  std::vector<Case> finish() {
    separate_destinations();
    std::ranges::stable_sort(cases_, {}, [](const Case& item) { return item.request.study_case->launch; });
    return std::move(cases_);
  }

 private:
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
          if (items.size() > 1) path.replace_extension(item->id + path.extension().string());
          item->options.set(option, path.string());
        }
      }
    }
  }

  const Study& study_;
  const NodeShape& node_;
  std::map<std::string, InputFile> known_inputs_;
  std::set<std::string> ids_;
  std::vector<Case> cases_;
};

std::optional<std::string> lacking_memory(double needed, std::optional<double> free, const char* kind) {
  if (!free || needed <= *free) return std::nullopt;
  return fmt::format("needs {} of {}, and there is {}", format_bytes(needed), kind, format_bytes(*free));
}

}  // namespace

std::string Case::label() const {
  const CaseInfo& info = *request.study_case;
  std::string text = info.series;
  if (!info.swept.has("scaling") && info.scaling == "weak") text += ", weak";
  if (info.nodes) text += ", " + counted(*info.nodes, "node");
  text += ", " + counted(request.ranks, "rank");
  if (request.threads > 1) text += " x " + counted(request.threads, "thread");
  return launch.launches > 1 ? fmt::format("{}, launch {}", text, info.launch) : text;
}

std::vector<Case> plan_cases(const Study& study, const NodeShape& node) {
  CasePlanner planner(study, node);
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

int nodes_needed(const Case& item, const NodeShape& node) {
  const Record& request = item.request;
  if (request.study_case->nodes) return *request.study_case->nodes;
  int ranks_per_node = node.cores_for(request) / request.threads;
  if (item.is_on_gpu() && !item.options.flag("share-gpu"))
    ranks_per_node = std::min(ranks_per_node, node.gpus);
  return static_cast<int>(ceil_div(request.ranks, std::max(1, ranks_per_node)));
}

std::optional<std::string> why_it_cannot_run(const Case& item, const NodeShape& node, int nodes,
                                             bool may_oversubscribe) {
  const Record& request = item.request;
  if (request.study_case->nodes > nodes) {
    return fmt::format("needs {}, and has {}", counted(*request.study_case->nodes, "node"), nodes);
  }
  const int used = std::min(nodes, nodes_needed(item, node));
  const Index ranks_per_node = ceil_div(request.ranks, used);
  const char* scope = used > 1 ? " on each node" : "";
  if (item.is_on_gpu()) {
    if (node.gpus == 0) return "needs a GPU: " + node.why_no_gpu;
    if (ranks_per_node > node.gpus && !item.options.flag("share-gpu")) {
      return fmt::format("needs {}{}, and has {}", counted(ranks_per_node, "GPU"), scope, node.gpus);
    }
    const auto sharers = static_cast<double>(ceil_div(ranks_per_node, node.gpus));
    if (auto why = lacking_memory(item.memory.gpu_bytes(DeviceKind::gpu) * sharers, node.gpu_memory_bytes,
                                  "GPU memory"))
      return why;
  }
  if (ranks_per_node * request.threads > node.cores_for(request) && !may_oversubscribe) {
    return fmt::format("needs {}{}, and has {}", counted(ranks_per_node * request.threads, "core"), scope,
                       node.cores_for(request));
  }
  return lacking_memory(item.memory.host_bytes(device_of(item.options)) * static_cast<double>(ranks_per_node),
                        node.memory_bytes, "memory");
}

}  // namespace scalelab

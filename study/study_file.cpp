#include "study/study_file.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "core/run_options.hpp"
#include "core/text.hpp"

namespace scalelab {
namespace {

constexpr double most_ranks = 1e7;

/// The keys that are no options of `run`.
const std::vector<std::string>& study_keys() {
  static const std::vector<std::string> keys{"name",           "workload", "ranks",     "nodes",
                                             "ranks_per_node", "scaling",  "weak_rule", "launches",
                                             "timeout",        "problem",  "env",       "launcher_args"};
  return keys;
}

std::optional<OptionSpec> option_for(const Setting& setting, const Workload& workload) {
  for (const OptionSpec& spec : run_options(workload.info())) {
    if (setting.is_called(spec.name)) return spec;
  }
  return std::nullopt;
}

bool is_one_of(const Setting& setting, const std::vector<std::string>& keys) {
  return std::ranges::any_of(keys, [&](const std::string& key) { return setting.is_called(key); });
}

std::string choice_of(const Setting* setting, const std::vector<std::string>& choices) {
  return setting == nullptr
             ? choices[0]
             : std::get<std::string>(setting->as_option({.type = OptionType::choice, .choices = choices}));
}

const Workload& workload_named(const Setting& name, const Registry& registry) {
  const std::string& text = name.as_text();
  try {
    return registry.find(text);
  } catch (const std::runtime_error& error) {
    name.refuse(error.what());
  }
}

/// Refuses a key that no workload has as a misspelling, and one that only others have as that.
void check_keys(const Setting& table, const std::vector<Setting>& series_using_it, bool is_top,
                const Registry& registry) {
  std::vector<std::string> known = study_keys();
  if (is_top) known.emplace_back("series");
  std::vector<std::string> usable = known;
  const auto add_options = [](std::vector<std::string>& keys, const Workload& workload) {
    for (const OptionSpec& spec : run_options(workload.info())) keys.push_back(spec.name);
  };
  for (const auto& workload : registry.all()) add_options(known, *workload);
  table.require_known_keys(known);

  std::vector<std::string> names;
  for (const Setting& series : series_using_it) {
    const Setting* workloads = series.find("workload");
    if (workloads == nullptr) return;
    for (const Setting& name : workloads->alternatives()) {
      add_options(usable, workload_named(name, registry));
      names.push_back(name.text);
    }
  }
  for (const Setting& item : table.items) {
    if (!is_one_of(item, usable))
      item.refuse(fmt::format("{} is not an option of {}", item.key, join(names, " or ")));
  }
}

/// A series' own keys, after the top-level ones that it neither repeats nor replaces.
Setting with_defaults(const Setting& series, const Setting& top) {
  const auto has = [&](const char* key) { return series.find(key) != nullptr; };
  std::vector<std::string> replaced{"name", "series"};
  if (has("input") || has("shape") || has("size"))
    replaced.insert(replaced.end(), {"input", "shape", "size"});
  if (has("ranks")) replaced.insert(replaced.end(), {"nodes", "ranks_per_node"});
  if (has("nodes")) replaced.emplace_back("ranks");

  Setting merged = series;
  std::vector<Setting> inherited;
  for (const Setting& item : top.items) {
    // Variables add up, and the series' come later.
    if (!is_one_of(item, replaced) && (series.find(item.key) == nullptr || item.is_called("env")))
      inherited.push_back(item);
  }
  merged.items.insert(merged.items.begin(), inherited.begin(), inherited.end());
  return merged;
}

int count_or_node(const Setting& value) {
  const std::string word = lower_case(trim(value.as_text()));
  return word == "node" || word == "fill" ? whole_node : static_cast<int>(value.as_count(most_ranks));
}

Path resolve_path(const std::string& typed, const Path& folder) {
  const char* home = std::getenv("HOME");
  if (typed.starts_with("~/") && home != nullptr) return Path(home) / typed.substr(2);
  return std::filesystem::absolute(folder / typed);
}

/// Expands one series for one of its workloads.
class SeriesReader {
 public:
  SeriesReader(const Setting& series, const Workload& workload, Path folder)
      : series_(series), workload_(workload), folder_(std::move(folder)) {
    std::erase_if(series_.items, [&](const Setting& item) {
      return !is_one_of(item, study_keys()) && !option_for(item, workload);
    });
    const Setting* ranks = series_.find("ranks");
    const Setting* nodes = series_.find("nodes");
    if (ranks != nullptr && nodes != nullptr) nodes->refuse("give ranks or nodes, not both");
    if (const Setting* each = series_.find("ranks_per_node"); each != nullptr && nodes == nullptr) {
      each->refuse("ranks_per_node goes with nodes");
    }
    threads_are_counts_ =
        nodes == nullptr &&
        (ranks == nullptr || std::ranges::all_of(ranks->alternatives(), [](const Setting& count) {
           return count_or_node(count) == 1;
         }));
  }

  void add_curves(std::vector<CurvePlan>& curves) const {
    double combinations = 1;
    for (const Setting& item : series_.items)
      combinations *= is_swept(item) ? static_cast<double>(item.alternatives().size()) : 1;
    if (combinations + static_cast<double>(curves.size()) > most_cases) {
      series_.refuse(fmt::format("the study has more than {} cases", with_commas(most_cases)));
    }
    for (Index combination = 0; combination < static_cast<Index>(combinations); ++combination) {
      Setting chosen = series_;
      Index rest = combination;
      for (auto item = chosen.items.rbegin(); item != chosen.items.rend(); ++item) {
        if (!is_swept(*item)) continue;
        const Index choices = std::ssize(item->items);
        *item = Setting(item->items[rest % choices]);
        rest /= choices;
      }
      add_curve(chosen, curves);
    }
  }

 private:
  bool is_swept(const Setting& item) const {
    if (item.kind != Setting::Kind::list) return false;
    if (item.is_called("threads")) return !threads_are_counts_;
    if (is_one_of(item, {"scaling", "weak_rule", "ranks_per_node"})) return true;
    const auto spec = option_for(item, workload_);
    return spec && (!spec->is_list() || (!item.items.empty() && item.items[0].kind == Setting::Kind::list));
  }

  void add_curve(const Setting& chosen, std::vector<CurvePlan>& curves) const {
    CurvePlan curve{.place = series_.place,
                    .workload = &workload_,
                    .options = read_options(chosen),
                    .counts = read_counts(chosen),
                    .launch = read_launch(chosen)};
    if (choice_of(chosen.find("scaling"), {"strong", "weak"}) == "weak") {
      if (const Setting* input = chosen.find("input"))
        input->refuse("weak scaling grows the problem, so it cannot take input files");
      curve.weak = choice_of(chosen.find("weak_rule"), {"work", "memory"}) == "work" ? WeakRule::work
                                                                                     : WeakRule::memory;
    }
    if (const Setting* problem = chosen.find("problem")) curve.problem = problem->as_text();

    // What only a GPU has is left out of the CPU curves of a series that has both.
    const Setting* device = series_.find("device");
    if (device != nullptr && is_swept(*device) && device_of(curve.options) == DeviceKind::cpu) {
      if (curve.options.find<std::string>("precision") == "tf32") return;
      curve.options.erase("transport");
      curve.options.erase("share-gpu");
    }
    name_curve(chosen, curve);
    curves.push_back(std::move(curve));
  }

  void name_curve(const Setting& chosen, CurvePlan& curve) const {
    const Setting* name = chosen.find("name");
    curve.name = name != nullptr ? name->as_text() : workload_.info().name;
    if (chosen.find("workload")->kind == Setting::Kind::list) {
      curve.swept.set("workload", workload_.info().name);
      if (name != nullptr) curve.name += "/" + workload_.info().name;
    }
    for (std::size_t i = 0; i < chosen.items.size(); ++i) {
      if (!is_swept(series_.items[i])) continue;
      const Setting& item = chosen.items[i];
      const auto spec = item.is_called("threads") ? std::nullopt : option_for(item, workload_);
      if ((spec && !curve.options.has(spec->name)) || (item.is_called("weak_rule") && !curve.weak)) continue;
      const std::string key = spec ? spec->name : lower_case(item.key);
      const OptionValue value = spec ? item.as_option(*spec) : OptionValue(lower_case(item.text));
      curve.swept.set(key, value);
      const bool explains_itself = is_one_of(item, {"device", "precision", "transport", "scaling", "input"});
      curve.name += "/" + (explains_itself ? to_text(value) : key + "=" + to_text(value));
    }
  }

  Options read_options(const Setting& chosen) const {
    Options options;
    for (const Setting& item : chosen.items) {
      const auto spec = option_for(item, workload_);
      if (!spec || spec->name == "threads") continue;
      OptionValue value = item.as_option(*spec);
      if (spec->type == OptionType::path)
        value = resolve_path(std::get<std::string>(value), folder_).string();
      if (spec->type == OptionType::paths) {
        for (std::string& path : std::get<std::vector<std::string>>(value))
          path = resolve_path(path, folder_);
      }
      options.set(spec->name, std::move(value));
    }
    return options;
  }

  static std::vector<Count> read_counts(const Setting& chosen) {
    const auto values_of = [&](const char* key, int fallback) {
      const Setting* setting = chosen.find(key);
      if (setting == nullptr) return std::vector{fallback};
      std::vector<int> values;
      for (const Setting& value : setting->alternatives()) values.push_back(count_or_node(value));
      return values;
    };
    std::vector<Count> counts;
    for (const int threads : values_of("threads", 1)) {
      if (const Setting* nodes = chosen.find("nodes")) {
        for (const Setting& count : nodes->alternatives()) {
          counts.push_back({values_of("ranks_per_node", whole_node)[0], threads, count.as_count(most_ranks)});
        }
      } else {
        for (const int ranks : values_of("ranks", 1)) counts.push_back({ranks, threads});
      }
    }
    return counts;
  }

  static LaunchSettings read_launch(const Setting& chosen) {
    LaunchSettings launch;
    for (const Setting& item : chosen.items) {
      if (item.is_called("launches")) launch.launches = static_cast<int>(item.as_count(most_cases));
      if (item.is_called("timeout")) launch.timeout_seconds = item.as_duration();
      if (item.is_called("launcher_args")) launch.launcher_arguments = item.as_arguments();
      if (!item.is_called("env")) continue;
      if (item.kind != Setting::Kind::table)
        item.refuse(R"(env must be a table, as in env = { NAME = "value" })");
      for (const Setting& variable : item.items) {
        if (variable.key.empty() || variable.key.find_first_of("= \n") != std::string::npos) {
          variable.refuse(fmt::format("'{}' cannot name an environment variable", variable.key));
        }
        launch.environment[variable.key] = variable.as_text();
      }
    }
    return launch;
  }

  Setting series_;
  const Workload& workload_;
  Path folder_;
  bool threads_are_counts_ = false;
};

}  // namespace

Study read_study(const Setting& top, const Path& file, const Registry& registry) {
  // A file without series is one series.
  const Setting* listed = top.find("series");
  const std::vector<Setting> own =
      listed != nullptr ? listed->alternatives()
                        : std::vector{Setting{.kind = Setting::Kind::table, .place = top.place}};
  std::vector<Setting> merged;
  for (const Setting& series : own) {
    if (series.kind != Setting::Kind::table) series.refuse("each series begins with a line [[series]]");
    merged.push_back(with_defaults(series, top));
  }
  for (std::size_t i = 0; i < own.size(); ++i) check_keys(own[i], {merged[i]}, false, registry);
  check_keys(top, merged, true, registry);

  const Setting* name = top.find("name");
  Study study{.name = name != nullptr ? name->as_text() : file.stem().string()};
  for (const Setting& series : merged) {
    const Setting* workloads = series.find("workload");
    if (workloads == nullptr)
      series.refuse(fmt::format("a series needs a workload: {}", join(registry.names(), ", ")));
    for (const Setting& workload : workloads->alternatives()) {
      SeriesReader(series, workload_named(workload, registry), file.parent_path()).add_curves(study.curves);
    }
  }
  Index cases = 0;
  for (const CurvePlan& curve : study.curves) cases += std::ssize(curve.counts) * curve.launch.launches;
  if (cases > most_cases)
    top.refuse(fmt::format("the study has {} cases, and the limit is {}", with_commas(cases),
                           with_commas(most_cases)));
  return study;
}

}  // namespace scalelab

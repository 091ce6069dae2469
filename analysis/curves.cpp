#include "analysis/curves.hpp"

#include <fmt/format.h>

#include <functional>
#include <map>
#include <set>

#include "analysis/grouping.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "model/conditions.hpp"
#include "model/growth.hpp"

namespace scalelab {
namespace {

using Members = std::vector<const SourcedRecord*>;

/// What is left of a problem when it grows: lists, such as a shape or a box, are sizes too.
std::string growing_problem_key(Record record) {
  record.size = 0;
  const Options parameters = record.parameters;
  for (const auto& [name, value] : parameters.all()) {
    if (std::holds_alternative<std::vector<Index>>(value)) record.parameters.erase(name);
  }
  return problem_key(record);
}

std::string overlap_trait(const Record& record) {
  return record.details.contains("overlap") ? "no-overlap" : "";
}

std::string tuning_trait(const Record& record) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : record.tuning.all()) settings.push_back(name + "=" + to_text(value));
  return join(settings, "/");
}

std::string curve_key(const SourcedRecord& member, bool loose_are_weak) {
  const Record& record = member.record;
  if (const auto& info = record.study_case) {
    // Only within one study do the choices of best_of belong together.
    return member.source + curve_identity(*info) + (info->best_of.all().empty() ? "" : info->study);
  }
  return shell_command({loose_are_weak ? growing_problem_key(record) : problem_key(record),
                        to_string(record.device), record.transport, overlap_trait(record),
                        tuning_trait(record), to_string(count_unit(record)), std::to_string(record.steps),
                        std::to_string(record.seed.value_or(-1)), record.hardware.cpu_model,
                        record.hardware.gpu_model});
}

/// With one rank, threads are the count; otherwise each number of threads is a curve.
std::vector<Members> split_by_threads(const Members& members) {
  const Record& first = members[0]->record;
  const bool is_one_rank =
      std::ranges::all_of(members, [](const SourcedRecord* member) { return member->record.ranks == 1; });
  if (first.study_case || is_one_rank || first.device == DeviceKind::gpu) return {members};
  return group_by(members, [](const SourcedRecord& member) { return std::to_string(member.record.threads); });
}

/// Merging two copies of a folder leaves each record twice, under two names.
void drop_copies(Members& members) {
  std::set<std::tuple<std::string, std::string, int, int, std::vector<double>>> seen;
  std::erase_if(members, [&](const SourcedRecord* member) {
    const Record& record = member->record;
    const std::string id = record.study_case ? record.study_case->id : "";
    const bool is_identified = !id.empty() || !record.provenance.started.empty();
    return is_identified &&
           !seen.emplace(id, record.provenance.started, record.ranks, record.threads, record.seconds).second;
  });
}

LaunchFaults faults_among(const Members& members) {
  std::vector<const Record*> valid;
  for (const SourcedRecord* member : members) {
    if (has_valid_time(&member->record)) valid.push_back(&member->record);
  }
  LaunchFaults faults;
  const std::vector<std::optional<Warning>> verdicts = judge_launches(valid);
  for (std::size_t i = 0; i < valid.size(); ++i) {
    if (verdicts[i]) faults.emplace(valid[i], *verdicts[i]);
  }
  return faults;
}

/// That of the launches which the ratios rest on, if there are any.
void note_hardware(Curve& curve, const Members& members, const LaunchFaults& faults) {
  const Record& record =
      std::ranges::max(members, {}, [&](const SourcedRecord* member) {
        return std::pair(member->record.status == Status::ok, !faults.contains(&member->record));
      })->record;
  if (record.status != Status::ok) return;
  curve.hardware = record.hardware;
  curve.per_node = curve.is_on_gpus() ? record.hardware.gpus_per_node : record.hardware.cores_per_node;
  if (curve.per_node && record.smt && curve.device != DeviceKind::gpu) *curve.per_node *= 2;
}

/// True also where there is only one count to tell by.
bool grows_with_count(const Members& members) {
  const Record& first = members[0]->record;
  bool has_other_count = false;
  for (const SourcedRecord* member : members) {
    const Record& record = member->record;
    if (record.study_case && record.study_case->grows) return true;
    // The choices of best_of differ in their commands too.
    if (record.study_case && first.study_case && record.study_case->curve_id != first.study_case->curve_id)
      continue;
    const bool differs = record.program && first.program
                             ? statement_of_problem(record) != statement_of_problem(first)
                             : record.work != first.work || record.size != first.size;
    if (differs) return true;
    has_other_count = has_other_count || record.ranks != first.ranks || record.threads != first.threads;
  }
  return !has_other_count;
}

void keep_fastest_at_each_count(std::vector<Point>& points) {
  const auto merit = [](const Point& point) { return std::pair(point.is_comparable(), point.throughput); };
  std::map<std::pair<int, std::string>, std::vector<Point>> rivals;
  for (Point& point : points) rivals[{point.count, point.place}].push_back(std::move(point));
  points.clear();
  for (const auto& entry : rivals) {
    Point& best = points.emplace_back(std::ranges::max(entry.second, {}, merit));
    const auto unmeasured =
        std::ranges::count_if(entry.second, [](const Point& point) { return !point.is_comparable(); });
    if (best.is_comparable() && unmeasured > 0) {
      warn_once(best.warnings, {WarningCode::lost_choices,
                                fmt::format("{} of the {} choices gave no figure that can be compared",
                                            unmeasured, entry.second.size())});
    }
  }
}

void flag_slow_places(Curve& curve) {
  constexpr double slow_ratio = 0.95;
  std::vector<double> throughputs;
  for (const Point& point : curve.points) {
    if (point.is_comparable()) throughputs.push_back(*point.throughput);
  }
  if (throughputs.empty()) return;
  const double typical = median(throughputs);
  for (Point& point : curve.points) {
    if (!point.is_comparable()) continue;
    point.ratio_to_median = *point.throughput / typical;
    if (point.ratio_to_median < slow_ratio)
      warn_once(point.warnings, {WarningCode::slow, "more than 5% below the median"});
  }
}

Curve make_curve(Members members, bool loose_are_weak) {
  drop_copies(members);
  const LaunchFaults faults = faults_among(members);
  const Record& first = members[0]->record;
  const CaseInfo info =
      first.study_case.value_or(CaseInfo{.series = fmt::format("{}/{}", first.workload, first.device),
                                         .scaling = loose_are_weak ? Scaling::weak : Scaling::strong});
  Curve curve{.name = info.series,
              .series = info.series,
              .source = members[0]->source,
              .scaling = info.scaling,
              .workload = first.workload,
              .device = first.device,
              .precision = first.precision,
              .transport = first.transport,
              .count_unit = count_unit(first),
              .parameters = first.parameters,
              .swept = info.swept,
              .inputs = first.inputs,
              .named_problem = info.problem,
              .program = first.program,
              .steps = first.steps,
              .is_survey = info.slot.has_value(),
              .is_of_a_study = first.study_case.has_value()};
  if (const auto& program = first.program) {
    curve.kind = program->kind;
    if (!program->unit.empty()) curve.unit = program->unit;
    curve.is_per_step = first.steps > 1 || program->unit.ends_with("/step");
  }
  for (const auto& choice : info.best_of.all()) curve.parameters.erase(choice.first);
  const auto point_key = [](const SourcedRecord& member) {
    const Record& record = member.record;
    // Without a study nothing says that two launches were placed alike.
    const std::string placement =
        record.study_case ? record.study_case->curve_id + surveyed_place(record)
                          : fmt::format("{} {}", record.nodes.value_or(0), record.gpus.value_or(0));
    return fmt::format("{} {} {} {}", record.ranks, record.threads, placement, problem_key(record));
  };
  for (const Members& group : group_by(members, point_key)) {
    std::vector<const Record*> launches;
    for (const SourcedRecord* member : group) launches.push_back(&member->record);
    curve.points.push_back(summarise_launches(launches, faults));
  }
  std::ranges::stable_sort(curve.points, {}, [](const Point& point) {
    return std::tuple(point.count, point.ranks, point.threads, point.size, point.place);
  });
  note_hardware(curve, members, faults);
  if (curve.is_weak() && !grows_with_count(members)) {
    for (Point& point : curve.points) {
      if (point.throughput)
        warn_once(point.warnings,
                  {WarningCode::no_growth, "every count ran the same problem, which is no weak scaling"});
    }
  }
  if (!info.best_of.all().empty()) keep_fastest_at_each_count(curve.points);
  if (curve.is_survey) flag_slow_places(curve);
  return curve;
}

/// Curves of one name and scaling get whatever tells them apart added to it.
void make_names_distinct(std::vector<Curve>& curves, const std::vector<Members>& groups) {
  using Trait = std::function<std::string(std::size_t)>;
  const auto record = [&](std::size_t i) -> const Record& { return groups[i][0]->record; };
  const std::vector<Trait> traits{
      [&](std::size_t i) { return record(i).study_case ? groups[i][0]->source : ""; },
      [&](std::size_t i) { return to_string(curves[i].device); },
      [&](std::size_t i) { return curves[i].precision; },
      [&](std::size_t i) { return fmt::format("size={}", curves[i].points[0].size); },
      [&](std::size_t i) { return fmt::format("threads={}", curves[i].points[0].threads); },
      [&](std::size_t i) { return record(i).transport; },
      [&](std::size_t i) { return overlap_trait(record(i)); },
      [&](std::size_t i) { return tuning_trait(record(i)); },
      [&](std::size_t i) { return fmt::format("steps={}", record(i).steps); },
      [&](std::size_t i) { return std::to_string(i + 1); }};
  for (const Trait& trait : traits) {
    std::map<std::pair<std::string, Scaling>, std::set<std::string>> values;
    for (std::size_t i = 0; i < curves.size(); ++i)
      values[{curves[i].name, curves[i].scaling}].insert(trait(i));
    for (std::size_t i = 0; i < curves.size(); ++i) {
      if (values[{curves[i].name, curves[i].scaling}].size() > 1 && !trait(i).empty())
        curves[i].name += "/" + trait(i);
    }
  }
}

}  // namespace

std::string Curve::timed_amount() const {
  const std::size_t slash = unit.find('/');
  return is_rate() || is_per_step || slash == std::string::npos ? "" : unit.substr(slash + 1);
}

const Point* Curve::baseline() const {
  if (is_survey) return nullptr;
  const auto found = std::ranges::find_if(points, &Point::is_comparable);
  return found == points.end() ? nullptr : &*found;
}

double Curve::ideal_speedup(double count) const {
  const Point& first = *baseline();
  return *first.speedup / *first.efficiency * count / first.count;
}

std::string problem_title(const Curve& curve, const Point& point) {
  if (curve.program) return join(curve.program->command_template, " ");
  if (curve.quoted) return Path(curve.quoted->path).filename();
  std::vector<std::string> particulars;
  for (const InputFile& input : curve.inputs) particulars.push_back(Path(input.path).filename());
  for (const auto& [name, value] : curve.parameters.all()) {
    // Lists and counts are sizes, which the point's own title gives.
    const auto* count = std::get_if<Index>(&value);
    const bool is_in_title = count != nullptr
                                 ? std::ranges::count(split(point.title, " "), with_commas(*count)) > 0
                                 : std::holds_alternative<std::vector<Index>>(value);
    if (!is_in_title) particulars.push_back(name + " " + to_text(value));
  }
  const std::string title = fmt::format("{}, {}{}{}", curve.workload, point.title,
                                        curve.precision.empty() ? "" : ", ", curve.precision);
  return particulars.empty() ? title : fmt::format("{} ({})", title, join(particulars, ", "));
}

std::string distinct_name(const Curve& curve, const std::vector<Curve>& curves) {
  return curve.name +
         (std::ranges::count(curves, curve.name, &Curve::name) > 1 ? " " + to_string(curve.scaling) : "");
}

std::vector<Curve> make_curves(const std::vector<SourcedRecord>& records, bool loose_are_weak) {
  Members all = pointers_to(records);
  std::ranges::stable_sort(all, {}, [](const SourcedRecord* member) {
    return member->record.study_case ? member->record.study_case->order : 0;
  });

  std::vector<Members> groups;
  for (const Members& alike :
       group_by(all, [&](const SourcedRecord& member) { return curve_key(member, loose_are_weak); })) {
    for (Members& members : split_by_threads(alike)) groups.push_back(std::move(members));
  }
  std::vector<Curve> curves;
  curves.reserve(groups.size());
  for (const Members& members : groups) curves.push_back(make_curve(members, loose_are_weak));
  make_names_distinct(curves, groups);
  return curves;
}

}  // namespace scalelab

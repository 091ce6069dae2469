#include <fmt/format.h>

#include <functional>
#include <map>
#include <set>

#include "analysis/ceilings.hpp"
#include "analysis/launches.hpp"
#include "analysis/program_figures.hpp"
#include "analysis/program_point.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "model/conditions.hpp"
#include "model/grouping.hpp"
#include "model/growth.hpp"

namespace scalelab {
namespace {

using Members = std::vector<const SourcedRecord*>;

/// What is left of a problem when it grows: lists, such as a shape or a box, are sizes too.
std::string growing_problem_key(Request record) {
  record.size = 0;
  const Options parameters = record.parameters;
  for (const auto& [name, value] : parameters.all()) {
    if (std::holds_alternative<std::vector<Index>>(value)) record.parameters.erase(name);
  }
  return problem_key(record);
}

std::string overlap_trait(const Record& record) { return record.overlaps ? "" : "no-overlap"; }

std::string tuning_trait(const Record& record) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : record.tuning.all()) settings.push_back(name + "=" + to_text(value));
  return join(settings, "/");
}

std::string curve_key(const SourcedRecord& member, bool loose_are_weak) {
  const Record& record = member.record;
  if (const auto& info = record.study_case) {
    // Only within one study do the choices of best_of belong together.
    return member.source + curve_identity(*info) + (record.rehearsal ? record.rehearsal->digest : "") +
           (info->best_of.all().empty() ? "" : info->study);
  }
  return shell_command({loose_are_weak ? growing_problem_key(record) : problem_key(record),
                        to_string(record.device), record.transport, overlap_trait(record),
                        tuning_trait(record), to_string(count_unit(record)), std::to_string(record.steps),
                        std::to_string(record.seed.value_or(-1)), record.hardware.cpu_model,
                        record.hardware.gpu_model, record.rehearsal ? record.rehearsal->digest : ""});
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

std::vector<const Record*> records_of(const Members& members) {
  std::vector<const Record*> records;
  for (const SourcedRecord* member : members) records.push_back(&member->record);
  return records;
}

std::vector<JudgedLaunch> judge_members(const Members& members, const Agreements& agreements) {
  const std::vector<const Record*> records = records_of(members);
  std::vector<JudgedLaunch> launches;
  std::vector<const Record*> valid;
  for (const Record* record : records) {
    JudgedLaunch& launch = launches.emplace_back(JudgedLaunch{record});
    if (agreements.contains(record)) launch.agreement = agreements.at(record);
    if (launch.has_valid_time()) valid.push_back(record);
  }
  const std::vector<std::optional<Warning>> faults = judge_launches(valid);
  const ProgramFigures figures(valid);
  const std::set<std::string> of_each_rank = metrics_of_each_rank(valid);
  auto fault = faults.begin();
  for (JudgedLaunch& launch : launches) {
    if (!launch.has_valid_time()) continue;
    launch.fault = *fault ? *fault : figures.fault_of(*launch.record);
    launch.correction = figures.correction_of(*launch.record);
    launch.metrics_of_each_rank = of_each_rank;
    ++fault;
  }
  return launches;
}

CurveInfo as_rehearsed(CurveInfo curve, const std::vector<JudgedLaunch>& launches) {
  const RehearsalTarget& target = *launches[0].record->rehearsal;
  CurveRehearsal& rehearsal =
      curve.rehearsal.emplace(CurveRehearsal{target.machine, curve.processor_model()});
  curve.name += fmt::format(" (rehearsed for {})", target.machine);
  curve.per_node = target.per_node;
  if (!target.model.empty())
    (curve.is_on_gpus() ? curve.hardware.gpu_model : curve.hardware.cpu_model) = target.model;
  for (const JudgedLaunch& launch : launches) {
    for (const std::string& assumption : launch.record->rehearsed.value_or(RehearsalRange{}).assumptions) {
      if (std::ranges::count(rehearsal.assumptions, assumption) == 0)
        rehearsal.assumptions.push_back(assumption);
    }
  }
  std::ranges::sort(rehearsal.assumptions);
  return curve;
}

CurveInfo describe_curve(const std::vector<JudgedLaunch>& launches, const std::string& source,
                         bool loose_are_weak) {
  const Record& first = *launches[0].record;
  const CaseInfo info =
      first.study_case.value_or(CaseInfo{.series = fmt::format("{}/{}", first.workload, first.device),
                                         .scaling = loose_are_weak ? Scaling::weak : Scaling::strong});
  WorkloadRuns runs{first.workload, first.precision, first.transport, first.parameters, first.inputs};
  for (const auto& choice : info.best_of.all()) runs.parameters.erase(choice.first);
  CurveInfo curve{.name = info.series,
                  .series = info.series,
                  .source = source,
                  .subject = runs,
                  .named_problem = info.problem,
                  .swept = info.swept,
                  .scaling = info.scaling,
                  .is_survey = info.slot.has_value(),
                  .is_of_a_study = first.study_case.has_value(),
                  .device = first.device,
                  .count_unit = count_unit(first),
                  .unit = Unit("s/step"),
                  .steps = first.steps};
  if (const auto& program = first.program) {
    std::vector<const Record*> valid;
    for (const JudgedLaunch& launch : launches) {
      if (launch.has_valid_time()) valid.push_back(launch.record);
    }
    const ProgramFigures figures(valid);
    ProgramRuns& of_program = curve.subject.emplace<ProgramRuns>(ProgramRuns{*program});
    std::ranges::stable_sort(valid, {}, &Record::ranks);
    for (const Record* launch : valid) {
      if (launch->reported) of_program.reports.push_back(figures.report_of(*launch));
    }
    curve.kind = program->kind;
    curve.unit = Unit(program->unit.empty() ? "s" : program->unit, program->kind);
    // The key `steps` divides a program's time, whatever that was the time of.
    if ((first.steps > 1 || figures.is_per_step()) && !curve.is_rate() && !curve.unit.is_per_item())
      curve.unit = Unit("s/step");
  }
  // The hardware is that of the launches which the ratios rest on, if there are any.
  const Record& typical = *std::ranges::max_element(launches, {}, [](const JudgedLaunch& launch) {
                             return std::pair(launch.record->status == Status::ok, !launch.fault);
                           })->record;
  if (typical.status != Status::ok) return curve;
  curve.hardware = typical.hardware;
  curve.per_node = curve.is_on_gpus() ? typical.hardware.gpus_per_node : typical.hardware.cores_per_node;
  if (curve.per_node && typical.smt && !curve.is_on_gpus()) *curve.per_node *= 2;
  return curve;
}

/// A study says whether a program's series grows, but loose records and those of version 0.1.0 do not. With
/// only one count to tell by, the answer is yes.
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
  const auto merit = [](const Point& point) { return std::pair(point.is_comparable(), point.throughput()); };
  std::map<std::pair<int, std::string>, std::vector<Point>> rivals;
  for (Point& point : points) rivals[{point.count, point.resources.place}].push_back(std::move(point));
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

RawCurve measured_curve(const Members& members, const Agreements& agreements,
                        const std::vector<System>& systems, bool loose_are_weak) {
  const std::vector<JudgedLaunch> launches = judge_members(members, agreements);
  const CurveInfo info = describe_curve(launches, members[0]->source, loose_are_weak);
  RawCurve curve{members[0]->record.rehearsal ? as_rehearsed(info, launches) : info};
  const auto point_key = [](const JudgedLaunch& launch) {
    const Record& record = *launch.record;
    // Without a study nothing says that two launches were placed alike.
    const std::string placement =
        record.study_case ? record.study_case->curve_id + surveyed_place(record)
                          : fmt::format("{} {}", record.nodes.value_or(0), record.gpus.value_or(0));
    return fmt::format("{} {} {} {}", record.ranks, record.threads, placement, problem_key(record));
  };
  const bool lacks_growth = curve.is_weak() && !grows_with_count(members);
  for (const auto& group : group_by(pointers_to(launches), point_key)) {
    Point& point = curve.points.emplace_back(point_of_launches(group, curve));
    if (const auto unclear = curve.judge_unit(); unclear && point.figure) warn_once(point.warnings, *unclear);
    if (lacks_growth && point.figure)
      warn_once(point.warnings,
                {WarningCode::no_growth, "every count ran the same problem, which is no weak scaling"});
  }
  std::ranges::stable_sort(curve.points, {}, [](const Point& point) {
    const Resources& used = point.resources;
    return std::tuple(point.count, used.ranks, used.threads, point.problem.size, used.place);
  });
  if (!curve.points[0].launches.settings.all().empty()) {
    curve.choices = curve.points;
    keep_fastest_at_each_count(curve.points);
  }
  // The folder's machine file is that of the node which stood in.
  return curve.rehearsal ? curve : under_roofline(std::move(curve), systems);
}

/// Curves of one name and scaling get whatever tells them apart added to it.
void make_names_distinct(std::vector<RawCurve>& curves, const std::vector<Members>& groups) {
  using Trait = std::function<std::string(std::size_t)>;
  const auto record = [&](std::size_t i) -> const Record& { return groups[i][0]->record; };
  const std::vector<Trait> traits{
      [&](std::size_t i) { return record(i).study_case ? groups[i][0]->source : ""; },
      [&](std::size_t i) { return to_string(curves[i].device); },
      [&](std::size_t i) { return record(i).precision; },
      [&](std::size_t i) { return fmt::format("size={}", curves[i].points[0].problem.size); },
      [&](std::size_t i) { return fmt::format("threads={}", curves[i].points[0].resources.threads); },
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

std::string problem_title(const CurveInfo& curve, const Point& point) {
  if (curve.is_program()) return join(curve.program()->command_template, " ");
  if (curve.is_quoted()) return Path(curve.quotation()->path).filename();
  const WorkloadRuns& runs = *curve.workload();
  std::vector<std::string> particulars;
  for (const InputFile& input : runs.inputs) particulars.push_back(Path(input.path).filename());
  for (const auto& [name, value] : runs.parameters.all()) {
    // Lists and counts are sizes, which the point's own title gives.
    const auto* count = std::get_if<Index>(&value);
    const bool is_in_title =
        count != nullptr ? std::ranges::count(split(point.problem.title, " "), with_commas(*count)) > 0
                         : std::holds_alternative<std::vector<Index>>(value);
    if (!is_in_title) particulars.push_back(name + " " + to_text(value));
  }
  const std::string title = fmt::format("{}, {}{}{}", runs.name, point.problem.title,
                                        runs.precision.empty() ? "" : ", ", runs.precision);
  return particulars.empty() ? title : fmt::format("{} ({})", title, join(particulars, ", "));
}

std::vector<RawCurve> measured_curves(const std::vector<SourcedRecord>& records,
                                      const std::vector<System>& systems, bool loose_are_weak) {
  Members all = pointers_to(records);
  // Study by study, so that one study's curves from several folders stand side by side.
  const auto case_of = [loose = CaseInfo{}](const SourcedRecord* member) -> const CaseInfo& {
    return member->record.study_case ? *member->record.study_case : loose;
  };
  std::map<std::string, std::size_t> studies;
  for (const SourcedRecord* member : all) studies.try_emplace(case_of(member).study, studies.size());
  std::ranges::stable_sort(all, {}, [&](const SourcedRecord* member) {
    return std::pair(studies.at(case_of(member).study), case_of(member).order);
  });

  std::vector<Members> groups;
  for (const Members& alike :
       group_by(all, [&](const SourcedRecord& member) { return curve_key(member, loose_are_weak); })) {
    for (Members& members : split_by_threads(alike)) groups.push_back(std::move(members));
  }
  std::vector<std::vector<const Record*>> launches;
  for (Members& members : groups) {
    drop_copies(members);
    launches.push_back(records_of(members));
  }
  const Agreements agreements = judge_results(launches);
  std::vector<RawCurve> curves;
  curves.reserve(groups.size());
  for (const Members& members : groups)
    curves.push_back(measured_curve(members, agreements, systems, loose_are_weak));
  make_names_distinct(curves, groups);
  return curves;
}

}  // namespace scalelab

#include "report/overview_table.hpp"

#include <fmt/format.h>

#include "report/bars.hpp"
#include "report/wording.hpp"

namespace scalelab {
namespace {

std::string origin_mark(const Point& point) {
  return point.origin == Origin::measured ? "" : ", " + to_string(point.origin);
}

/// The unit suits the rows that are shown.
BarScale scale_of(const ProblemOverview& problem, const Analysis& analysis) {
  ProblemBlock shown{.bar_unit = problem.block.bar_unit};
  for (const auto& entry : problem.fastest) shown.rows.push_back(entry.second);
  return bar_scale(shown, analysis);
}

/// Such as "58,060 on 8 GPUs, rehearsed (95.3x)".
std::string fastest_text(const ProblemOverview& problem, HardwareClass kind, const Analysis& analysis,
                         Table& table) {
  if (!problem.fastest.contains(kind)) return "";
  const BlockRow& row = problem.fastest.at(kind);
  const Curve& curve = analysis.curves[row.curve];
  const CurvePoint& point = analysis.point_at(row);
  std::set<std::size_t> rivals;
  for (const BlockRow& other : problem.block.rows) {
    const Curve& its_curve = analysis.curves[other.curve];
    if (its_curve.device == curve.device && !its_curve.is_weak() && its_curve.series != curve.series &&
        its_curve.rehearsal.has_value() == curve.rehearsal.has_value())
      rivals.insert(other.curve);
  }
  const bool needs_name = !rivals.empty() || (kind == HardwareClass::other && problem.curves.size() > 1);
  std::string text = amount_text(*row.bar * scale_of(problem, analysis).factor);
  if (kind != HardwareClass::one_gpu && point.count > 0) text += " on " + count_text(curve, point.count);
  text += (needs_name ? ", " + curve.series : "") + origin_mark(point);
  for (const Warning& warning : point.warnings) {
    const bool casts_doubt =
        warning.code == WarningCode::above_peak || warning.code == WarningCode::slow_blas;
    if (casts_doubt) text += " " + table.cite(warning.name() + ": " + warning.finding());
  }
  if (kind == HardwareClass::cpu || !row.ratio_to_best_cpu) return text;
  table.say("In brackets is the speed over the best CPU's");
  return fmt::format("{} ({}x){}", text, three_digits(*row.ratio_to_best_cpu),
                     row.ratio_warning ? " " + table.cite(row.ratio_warning->message) : "");
}

std::string limits_text(const ProblemOverview& problem, Scaling scaling, const Analysis& analysis,
                        Table& table) {
  std::vector<const Curve*> curves;
  std::map<std::pair<CountUnit, Origin>, int> alike;
  for (const std::size_t position : problem.curves) {
    const Curve& curve = analysis.curves[position];
    if (curve.scaling != scaling || !curve.limit) continue;
    curves.push_back(&curve);
    ++alike[{curve.count_unit, curve.points[0].origin}];
  }
  const Threshold& threshold = analysis.settings.threshold;
  std::vector<std::string> limits;
  for (const Curve* curve : curves) {
    const CurvePoint& last = curve->points[curve->limit->last_good];
    table.say(
        fmt::format("Scaling ends at the largest count {}; + means that it had not ended yet",
                    threshold.gain_per_doubling
                        ? fmt::format("to which each doubling gains {:g} times", *threshold.gain_per_doubling)
                        : fmt::format("that is at least {:g}% efficient", 100 * threshold.efficiency)));
    std::string count = count_text(*curve, last.count);
    if (!curve->limit->next) count.insert(count.find(' '), "+");
    if (&last != curve->baseline()) count += fmt::format(", {:.0f}%", 100 * *last.efficiency);
    if (&last == curve->baseline() && !threshold.gain_per_doubling && last.efficiency < threshold.efficiency)
      count = "none";
    limits.push_back((alike[{curve->count_unit, last.origin}] > 1 ? curve->name + ": " : "") + count +
                     origin_mark(last));
  }
  return join(limits, "; ");
}

/// The points that have no figure, or none that can be compared, by their status or warning.
std::string faults_text(const ProblemOverview& problem, const Analysis& analysis) {
  std::map<std::string, int> faults;
  for (const std::size_t position : problem.curves) {
    for (const Point& point : analysis.curves[position].points) {
      if (!point.is_comparable())
        ++faults[point.figure ? gravest_of(point.warnings)->name() : to_string(point.status)];
    }
  }
  std::vector<std::string> parts;
  for (const auto& [fault, points] : faults) parts.push_back(fmt::format("{} {}", points, fault));
  return join(parts, ", ");
}

std::string unit_text(const ProblemOverview& problem, const Analysis& analysis) {
  if (problem.fastest.empty()) return "";
  const BarScale scale = scale_of(problem, analysis);
  return scale.unit + (scale.time_of.empty() ? "" : scale.time_of.substr(std::string_view("Time").size()));
}

std::string problem_name(const ProblemOverview& problem, const Analysis& analysis, bool in_full) {
  const Curve& first = analysis.curves[problem.curves[0]];
  if (problem.block.rows.empty()) return curve_label(first);
  if (in_full || !problem.block.name.empty() || !first.is_workload())
    return block_title(problem.block, analysis);
  return fmt::format("{} {}", first.workload()->name, with_commas(first.points[0].problem.size));
}

}  // namespace

std::vector<std::string> problem_names(const std::vector<ProblemOverview>& problems,
                                       const Analysis& analysis) {
  std::map<std::string, int> uses;
  for (const ProblemOverview& problem : problems) ++uses[problem_name(problem, analysis, false)];
  std::vector<std::string> names;
  for (const ProblemOverview& problem : problems)
    names.push_back(problem_name(problem, analysis, uses[problem_name(problem, analysis, false)] > 1));
  return names;
}

std::optional<Table> overview_table(const std::vector<ProblemOverview>& problems, const Analysis& analysis) {
  if (problems.empty()) return std::nullopt;
  const std::vector<std::string> names = problem_names(problems, analysis);
  const bool knows_devices = std::ranges::any_of(problems, [](const ProblemOverview& problem) {
    return problem.fastest.size() > problem.fastest.count(HardwareClass::other);
  });
  Table table{"Summary"};
  std::vector<Row> rows;
  for (const ProblemOverview& problem : problems) {
    const auto fastest = [&](HardwareClass kind, const char* heading) {
      return Field{"", fastest_text(problem, kind, analysis, table), {heading}};
    };
    rows.push_back(
        {{"", names[rows.size()], {"Problem"}},
         {"", unit_text(problem, analysis), {"Unit"}},
         fastest(HardwareClass::cpu, "Best CPU"),
         fastest(HardwareClass::one_gpu, "One GPU"),
         fastest(HardwareClass::several_gpus, "Several GPUs"),
         fastest(HardwareClass::other, knows_devices ? "Other" : "Fastest"),
         {"", limits_text(problem, Scaling::strong, analysis, table), {"Strong up to"}},
         {"", limits_text(problem, Scaling::weak, analysis, table), {"Weak up to"}},
         {"", faults_text(problem, analysis), {.heading = "Left out", .kind = ColumnKind::notes}}});
  }
  table.fill(rows);
  return table;
}

}  // namespace scalelab

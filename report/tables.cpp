#include "report/tables.hpp"

#include <fmt/format.h>

#include <set>

#include "analysis/grouping.hpp"
#include "report/prose.hpp"
#include "report/table_builder.hpp"
#include "report/wording.hpp"

namespace scalelab {
namespace {

std::string baseline_line(const Curve& curve, const Analysis& analysis) {
  const Point* own = curve.baseline();
  if (own == nullptr) return "";
  const std::string of_own = fmt::format("{}, {}", count_text(curve, own->count), figure_text(curve, *own));
  if (!curve.has_chosen_speedup) return "Baseline: " + of_own;
  return "Baseline: " + baseline_text(analysis) +
         (curve.has_chosen_efficiency ? "" : "; of the efficiency: " + of_own);
}

void add_placement(TableBuilder& table, const Curve& curve) {
  table.add_text("Place", &Point::place);
  const auto whole = [](double value) { return with_commas(static_cast<Index>(value)); };
  table.add_number(count_heading(curve.count_unit), &Point::count, whole);
  if (!curve.quoted && std::ranges::any_of(curve.points, [](const Point& point) {
        return point.ranks != point.count || point.threads > 1;
      })) {
    std::vector<TableBuilder::Cell> cells;
    for (const Point& point : curve.points)
      cells.emplace_back(fmt::format("{} x {}", point.ranks, point.threads));
    table.add_cells({"Ranks x threads"}, cells);
  }
  if (curve.is_weak()) {
    table.add_number(
        "Size",
        [](const Point& point) {
          return point.size > 0 ? std::optional(static_cast<double>(point.size)) : std::nullopt;
        },
        whole);
  }
  if (curve.program) table.add_text("With", &Point::title);
  table.add_text("Best settings",
                 [](const Point& point) { return point.throughput ? settings_text(point.settings) : ""; });
}

}  // namespace

Table curve_table(const Curve& curve, const Analysis& analysis) {
  const bool is_weak = curve.is_weak();
  const char* kind = curve.is_survey ? "Survey" : is_weak ? "Weak scaling" : "Strong scaling";
  TableBuilder table(fmt::format("{}: {}", kind, curve_label(curve)), pointers_to(curve.points));
  table.say(curve.quoted
                ? curve.named_problem
                : fmt::format("{}{}{}{}", is_weak && !curve.program ? "From " : "",
                              problem_title(curve, curve.points[0]),
                              curve.processor_model().empty() ? "" : ", on ", curve.processor_model()));
  if (curve.count_unit == CountUnit::threads && !curve.quoted)
    table.say("Each hardware thread is counted, and not each core");
  table.say(metric_note(curve));
  table.say(baseline_line(curve, analysis));
  table.say_warnings(curve.warnings);

  add_placement(table, curve);
  table.add_time(time_heading(curve));
  table.add_rates(false);
  table.add_number(is_weak ? "Scaled speedup" : "Speedup", &Point::speedup, ratio_text);
  table.add_spread(&Point::speedup_spread, ratio_text);
  table.add_number("Efficiency", &Point::efficiency, percent_text);
  table.add_spread(&Point::efficiency_spread,
                   [](double fraction) { return fmt::format("{:.1f}", 100 * fraction); });
  table.add_number("vs median", &Point::ratio_to_median, percent_text);
  table.add_roofline();
  table.add_number("Error", &Point::error, error_text);
  table.add_accuracy();
  table.add_notes(false);
  Table finished = table.finish();
  finished.conclusion = verdict(curve, analysis.settings.threshold);
  return finished;
}

Table block_table(const ProblemBlock& block, const Analysis& analysis) {
  std::vector<const Point*> points;
  std::vector<TableBuilder::Cell> labels;
  std::vector<TableBuilder::Cell> over_slowest;
  std::vector<TableBuilder::Cell> over_baseline;
  std::set<std::string> models;
  std::set<std::string> headings;
  const auto times = [](std::optional<double> ratio) {
    return ratio ? TableBuilder::Cell(ratio_text(*ratio) + "x") : std::nullopt;
  };
  for (const BlockRow& row : block.rows) {
    const Curve& curve = analysis.curves[row.curve];
    points.push_back(&analysis.point_of(row));
    labels.emplace_back(row.label);
    over_slowest.push_back(times(row.ratio_to_slowest));
    // A weak curve's later points have a scaled speedup.
    const bool is_over_chosen = curve.has_chosen_speedup && (!curve.is_weak() || row.point == 0);
    over_baseline.push_back(times(is_over_chosen ? points.back()->speedup : std::nullopt));
    if (!curve.is_rate()) headings.insert(time_heading(curve));
    models.insert(curve.processor_model());
  }
  models.erase("");
  TableBuilder table(block_title(block, analysis), points);
  table.say(models.empty() ? "" : "On " + listed({models.begin(), models.end()}));
  for (const BlockRow& row : block.rows) {
    const Curve& curve = analysis.curves[row.curve];
    table.say(curve.program ? fmt::format("{}: {}", curve.name, metric_note(curve)) : metric_note(curve));
    if (!curve.has_counts()) table.say_warnings(curve.warnings);
  }
  if (block.best_cpu_row) {
    const BlockRow& best = block.rows[*block.best_cpu_row];
    table.say(fmt::format("Best CPU row: {}, {}", best.label,
                          figure_text(analysis.curves[best.curve], analysis.point_of(best))));
  }
  const bool has_baseline = std::ranges::any_of(over_baseline, &TableBuilder::Cell::has_value);
  if (has_baseline) table.say("Baseline: " + baseline_text(analysis));
  table.say_warnings(block.warnings);

  table.add_cells({models.empty() ? "Name" : "Hardware", true}, labels);
  table.add_time(headings.size() == 1 ? *headings.begin() : "Time");
  table.add_rates(true);
  table.add_number("vs best CPU", &Point::ratio_to_best_cpu, [&](double ratio) { return *times(ratio); });
  table.add_cells({has_baseline ? "vs baseline" : "vs slowest"}, has_baseline ? over_baseline : over_slowest);
  table.add_roofline();
  table.add_accuracy();
  table.add_notes(true);
  return table.finish();
}

std::vector<Table> make_tables(const Analysis& analysis, bool in_full) {
  std::vector<Table> tables;
  for (const bool weak : {false, true}) {
    for (const Curve& curve : analysis.curves) {
      if ((curve.is_weak()) != weak || !curve.has_counts()) continue;
      tables.push_back(curve_table(curve, analysis));
      if (in_full) std::ranges::move(detail_tables(curve, analysis), std::back_inserter(tables));
    }
  }
  for (const ProblemBlock& block : analysis.blocks) {
    tables.push_back(block_table(block, analysis));
    if (auto charges = in_full ? block_charge_table(block, analysis) : std::nullopt)
      tables.push_back(std::move(*charges));
  }
  if (!in_full) return tables;
  if (analysis.budget) tables.push_back(budget_table(analysis));
  if (std::string methods = methods_paragraph(analysis); !methods.empty())
    tables.push_back({.title = "Methods", .preamble = {std::move(methods)}});
  if (std::vector<std::string> steps = next_steps(analysis); !steps.empty())
    tables.push_back({.title = std::string(next_steps_title), .preamble = std::move(steps)});
  return tables;
}

}  // namespace scalelab

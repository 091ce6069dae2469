// The tables that explain a curve, and price it.

#include <fmt/format.h>

#include <cmath>

#include "analysis/grouping.hpp"
#include "report/table_builder.hpp"
#include "report/tables.hpp"
#include "report/wording.hpp"

namespace scalelab {
namespace {

using MaybeNumber = std::optional<double>;

TableBuilder table_by_count(const std::string& title, const Curve& curve,
                            const std::function<bool(const Point&)>& is_shown) {
  std::vector<const Point*> points = pointers_to(curve.points);
  std::erase_if(points, [&](const Point* point) { return !is_shown(*point); });
  TableBuilder table(fmt::format("{}: {}{}", title, curve_label(curve), curve.is_weak() ? ", weak" : ""),
                     points);
  table.add_number(count_heading(curve.count_unit), &Point::count,
                   [](double count) { return with_commas(static_cast<Index>(count)); });
  return table;
}

Table cause_table(const Curve& curve, const Analysis& analysis) {
  TableBuilder table = table_by_count("Where the efficiency goes", curve,
                                      [](const Point& point) { return point.efficiency.has_value(); });
  const Point& base =
      curve.has_chosen_efficiency ? analysis.point_at(*analysis.chosen_baseline) : *curve.baseline();
  if (curve.baseline()->factors) table.say("Efficiency = load balance x communication x computation");
  if (curve.baseline()->factors && base.activity &&
      base.activity->load_balance * base.activity->communication < 0.995) {
    table.say(
        fmt::format("Each is relative to the baseline, whose own load balance is {} and communication {}",
                    percent_text(base.activity->load_balance), percent_text(base.activity->communication)));
  }
  table.add_number("Efficiency", &Point::efficiency, percent_text);
  for (const auto& [heading, factor] : {std::pair("Load balance", &EfficiencyFactors::load_balance),
                                        {"Communication", &EfficiencyFactors::communication},
                                        {"Computation", &EfficiencyFactors::computation}}) {
    table.add_number(
        heading,
        [member = factor](const Point& point) {
          return point.factors ? MaybeNumber((*point.factors).*member) : std::nullopt;
        },
        percent_text);
  }
  table.add_number("Serial fraction", &Point::serial_fraction,
                   [](double fraction) { return significant(100 * fraction, 3) + "%"; });
  table.add_number("Step efficiency", &Point::step_efficiency, percent_text);
  table.add_number("Per doubling", &Point::gain_per_doubling,
                   [](double gain) { return ratio_text(gain) + "x"; });
  return table.finish();
}

/// A column of figures that may be of any size, with one prefix for all of them.
void add_prefixed(TableBuilder& table, const std::vector<const Point*>& points,
                  const TableBuilder::NumberOf& number_of,
                  const std::function<std::string(Prefix)>& heading_with, bool may_have_prefix) {
  double lowest = HUGE_VAL;
  for (const Point* point : points) lowest = std::min(lowest, number_of(*point).value_or(HUGE_VAL));
  const Prefix prefix = prefix_for(may_have_prefix ? lowest : 1);
  table.add_number(heading_with(prefix), number_of,
                   [&](double value) { return amount_text(value / prefix.factor); });
}

/// The points' runs and rates must be of the kind of `curve`'s.
void add_charge_columns(TableBuilder& table, const Curve& curve, const std::vector<const Point*>& points,
                        const std::string& currency) {
  const auto of_run = [](std::optional<double> RunCharge::*part) {
    return [part](const Point& point) { return point.run ? (*point.run).*part : std::nullopt; };
  };
  double shortest = HUGE_VAL;
  std::string unit;
  for (const Point* point : points) {
    if (point->run) shortest = std::min(shortest, point->run->seconds);
    if (point->rate) unit = without_resource(point->rate->unit);
    if (point->power)
      table.say(curve.quoted ? "Power is as quoted" : "Power counts only: " + point->power->parts);
  }
  if (shortest < HUGE_VAL && !amount_conversion(curve.run.unit, "runs"))
    table.say("A run is " + curve.run.text());
  const TimeUnit time = shortest >= 3600 ? TimeUnit{"h", 1.0 / 3600} : time_unit_for(shortest);
  table.add_number(
      fmt::format("Wall time ({})", time.symbol),
      [](const Point& point) { return point.run ? MaybeNumber(point.run->seconds) : std::nullopt; },
      [&](double seconds) { return amount_text(seconds * time.per_second); });
  if (curve.has_counts()) {
    const std::string heading = count_heading(curve.count_unit);
    table.add_number(heading.substr(0, heading.size() - 1) + "-hours", of_run(&RunCharge::hours),
                     amount_text);
  }
  const bool is_ours = curve.is_workload() && unit.ends_with("/s");
  table.add_number(
      "Power (W)",
      [](const Point& point) { return point.power ? MaybeNumber(point.power->watts) : std::nullopt; },
      amount_text);
  add_prefixed(
      table, points, of_run(&RunCharge::joules),
      [](Prefix prefix) { return fmt::format("Energy ({}J)", prefix.symbol); }, true);
  add_prefixed(
      table, points, &Point::rate_per_watt,
      [&](Prefix prefix) { return prefixed_unit(prefix, unit) + " per W"; }, is_ours);
  table.add_number(currency.empty() ? "Cost" : fmt::format("Cost ({})", currency), of_run(&RunCharge::cost),
                   amount_text);
  add_prefixed(
      table, points, &Point::rate_per_price,
      [&](Prefix prefix) {
        return fmt::format("{} per {}", prefixed_unit(prefix, unit),
                           currency.empty() ? "hourly price" : currency + "/h");
      },
      is_ours);
}

bool has_charges(const Point& point) {
  return point.is_comparable() && (point.run || point.power || point.price_per_hour);
}

Table charge_table(const Curve& curve, const Analysis& analysis) {
  TableBuilder table = table_by_count("What a run takes", curve, has_charges);
  add_charge_columns(table, curve, pointers_to(curve.points), analysis.settings.currency);
  return table.finish();
}

Table prediction_table(const Curve& curve) {
  const bool is_rate = curve.is_rate();
  const TimeUnit time =
      is_rate ? TimeUnit{"", 1}
              : time_unit_for(std::ranges::min(curve.predictions, {}, &PredictedPoint::figure).figure);
  const auto shown = [&](double figure) { return significant(figure * time.per_second, 4); };
  const bool has_ranges = curve.predictions[0].range.has_value();
  Table table{
      .title = fmt::format("Predicted, not measured: {}{}", curve.name, curve.is_weak() ? ", weak" : ""),
      .preamble = {curve.prediction_method},
      .columns = {{count_heading(curve.count_unit)},
                  {is_rate ? curve.unit : fmt::format("{} ({})", time_heading(curve), time.symbol)},
                  {curve.is_weak() ? "Scaled speedup" : "Speedup"},
                  {"Efficiency"}}};
  if (has_ranges) table.columns.insert(table.columns.begin() + 2, {"Range", false, true});
  for (const PredictedPoint& point : curve.predictions) {
    std::vector<std::string>& row =
        table.rows.emplace_back(std::vector{with_commas(point.count), shown(point.figure),
                                            ratio_text(point.speedup), percent_text(point.efficiency)});
    if (has_ranges)
      row.insert(
          row.begin() + 2,
          point.range ? fmt::format("[{}, {}]", shown(point.range->low), shown(point.range->high)) : "-");
  }
  return table;
}

}  // namespace

std::vector<Table> detail_tables(const Curve& curve, const Analysis& analysis) {
  std::vector<Table> tables;
  if (curve.limit) tables.push_back(cause_table(curve, analysis));
  if (!curve.is_survey && std::ranges::any_of(curve.points, has_charges))
    tables.push_back(charge_table(curve, analysis));
  if (!curve.predictions.empty()) tables.push_back(prediction_table(curve));
  return tables;
}

std::optional<Table> block_charge_table(const ProblemBlock& block, const Analysis& analysis) {
  std::vector<const Point*> points;
  std::vector<TableBuilder::Cell> labels;
  const Curve* first = nullptr;
  for (const BlockRow& row : block.rows) {
    const Curve& curve = analysis.curves[row.curve];
    const Point& point = analysis.point_of(row);
    if (curve.has_counts() || !point.throughput || !(point.power || point.price_per_hour)) continue;
    if (first == nullptr) first = &curve;
    if (curve.unit != first->unit) continue;
    points.push_back(&point);
    labels.emplace_back(row.label);
  }
  if (first == nullptr) return std::nullopt;
  TableBuilder table("What a run takes: " + block_title(block, analysis), points);
  table.add_cells({"Name", true}, labels);
  add_charge_columns(table, *first, points, analysis.settings.currency);
  return table.finish();
}

Table budget_table(const Analysis& analysis) {
  const Budget& budget = *analysis.budget;
  const std::string& currency = analysis.settings.currency;
  Table table{.title = "Budget",
              .preamble = {"Node-hours = runs x hours each x nodes. Whole nodes are charged."},
              .columns = {{"Name", true},
                          {"Timed by", true},
                          {"Runs"},
                          {"Each"},
                          {"On"},
                          {"Efficiency"},
                          {"Nodes"},
                          {"Hours each"},
                          {"Node-hours"}},
              .has_total = true};
  for (const BudgetLine& line : budget.lines) {
    const Curve& curve = analysis.curves[line.measured.curve];
    const Point& point = analysis.point_at(line.measured);
    table.rows.push_back({line.planned.name, curve_label(curve), Amount{line.planned.runs}.text(),
                          line.amount.text(), count_text(curve, point.count), percent_text(*point.efficiency),
                          with_commas(line.nodes), amount_text(line.hours_each),
                          amount_text(line.allocation.node_hours)});
    for (const Warning& warning : point.warnings)
      table.footnotes.push_back(fmt::format("{}, {}", line.planned.name, warning.text()));
  }
  table.rows.push_back({"Total", "", "", "", "", "", "", "", amount_text(budget.total.node_hours)});

  for (const auto& [heading, part] :
       {std::pair<std::string, MaybeNumber Allocation::*>("Core-hours", &Allocation::core_hours),
        {"GPU-hours", &Allocation::gpu_hours},
        {currency.empty() ? "Cost" : fmt::format("Cost ({})", currency), &Allocation::cost}}) {
    std::vector<MaybeNumber> values;
    for (const BudgetLine& line : budget.lines) values.push_back(line.allocation.*part);
    values.push_back(budget.total.*part);
    if (std::ranges::none_of(values, &MaybeNumber::has_value)) continue;
    table.columns.push_back({heading});
    for (std::size_t row = 0; row < values.size(); ++row)
      table.rows[row].push_back(values[row] ? amount_text(*values[row]) : "-");
  }
  return table;
}

}  // namespace scalelab

#include <fmt/format.h>

#include <map>

#include "report/prediction_report.hpp"
#include "report/prediction_rows.hpp"
#include "report/wording.hpp"

namespace scalelab {
namespace {

/// A table's figures stay in the table's unit.
struct OwnUnit {
  std::string symbol;
  /// From seconds, or from the rate.
  double factor = 1;
};

OwnUnit own_unit(const Curve& curve) {
  if (curve.is_rate()) return {curve.unit};
  if (curve.quoted) return {curve.unit, 1 / curve.quoted->seconds_per_unit};
  return {"s" + curve.per_amount()};
}

std::string limits_text(const Curve& curve, const Fit& fit) {
  const auto limit_text = [&](int count) {
    return count_text(curve, count) + (count > fit.last.predicted.count ? " (predicted)" : "");
  };
  const std::string horizon = count_text(curve, fit.searched_to);
  const std::string efficiency = fmt::format(
      "efficiency stays above {:g}% up to {}{}", 100 * fit.thresholds.efficiency,
      fit.efficient_up_to ? "" : "at least ", limit_text(fit.efficient_up_to.value_or(fit.searched_to)));
  if (curve.is_weak()) return fmt::format("Its {}.", efficiency);
  if (!fit.stops_paying_at) {
    return fmt::format(
        "These points do not show where more hardware stops paying: by the model, not before {}.", horizon);
  }
  return fmt::format(
      "More hardware stops paying past {}, where a doubling is less than {:g} times as fast; "
      "{}.",
      limit_text(*fit.stops_paying_at), fit.thresholds.gain_per_doubling, efficiency);
}

std::string held_out_text(const Curve& curve, const Fit& fit) {
  const OwnUnit unit = own_unit(curve);
  const Estimate& figure = fit.last.predicted.own_figure();
  const Estimate shown = figure.times(unit.factor);
  return fmt::format(
      "Check: from the other points, the same method predicts {} {} ({} to {}) for {}. The measured value is "
      "{}: an "
      "error of {:+.1f}%, {} the range.",
      significant(shown.value, 4), unit.symbol, significant(shown.low, 3), significant(shown.high, 3),
      count_text(curve, fit.last.predicted.count), significant(fit.last.measured * unit.factor, 4),
      100 * fit.last.error, figure.holds(fit.last.measured) ? "inside" : "outside");
}

Table fit_table(const Curve& curve, const Fit& fit) {
  OwnUnit unit = own_unit(curve);
  if (!curve.is_rate() && !curve.quoted) {
    const TimeUnit fitting = time_unit_for(fit.last.measured);
    unit = {fitting.symbol, fitting.per_second};
  }
  const std::string heading = count_heading(curve.count_unit);
  Table table{
      .title = fmt::format("Predicted {} scaling: {}", curve.scaling, curve.name),
      .columns = {{heading},
                  {curve.is_rate() ? unit.symbol
                                   : fmt::format("{} ({})", time_heading(curve),
                                                 unit.symbol.substr(0, unit.symbol.find('/')))},
                  {"Low"},
                  {"High"},
                  {curve.is_weak() ? "Scaled speedup" : "Speedup"},
                  {"Efficiency"},
                  {fmt::format("{}-hours for {}", heading.substr(0, heading.size() - 1), curve.run.text())},
                  {"Cost"},
                  {"Source", true}},
      .footnotes = {held_out_text(curve, fit)},
      .conclusion = limits_text(curve, fit)};
  table.preamble = {curve.quoted ? curve.quoted->reading : problem_title(curve, curve.points[0]),
                    fmt::format("Model, fitted to {} counts: {}", fit.counts_used, fit.model),
                    "The range from Low to High should hold the truth four times in five"};
  for (const Warning& warning : fit.warnings)
    table.preamble.push_back(fmt::format("Warning, {}", warning.text()));

  const auto charge = [&](std::optional<double> amount) {
    return amount && !curve.is_weak() ? significant(*amount, 3) : "";
  };
  std::multimap<int, std::vector<std::string>> rows;
  for (const Point& point : curve.points) {
    if (!point.is_comparable()) continue;
    const RunCharge run = point.run.value_or(RunCharge{});
    rows.insert({point.count,
                 {with_commas(point.count), significant(*point.own_figure() * unit.factor, 4), "", "",
                  ratio_text(*point.speedup), percent_text(*point.efficiency), charge(run.hours),
                  charge(run.cost), curve.quoted ? "quoted" : "measured"}});
  }
  for (const FittedPoint& point : fit.points) {
    const Estimate figure = point.own_figure().times(unit.factor);
    rows.insert(
        {point.count,
         {with_commas(point.count), significant(figure.value, 3), significant(figure.low, 3),
          significant(figure.high, 3), ratio_text(point.speedup.value), percent_text(point.efficiency.value),
          charge(point.hours), charge(point.cost), "predicted"}});
  }
  for (auto& entry : rows) table.rows.push_back(std::move(entry.second));
  return table;
}

std::vector<Field> fitted_point_fields(const Curve& curve, const FittedPoint& point) {
  const OwnUnit unit = own_unit(curve);
  const Estimate figure = point.own_figure().times(unit.factor);
  return {{"series", curve.name},
          {"count", Index{point.count}},
          {"value", figure.value},
          {"unit", unit.symbol},
          {"low", figure.low},
          {"high", figure.high},
          {"kind", std::string(curve.is_rate() ? "rate" : "time")},
          {"count_unit", to_string(curve.count_unit)},
          {"scaling", to_string(curve.scaling)},
          {"speedup", point.speedup.value},
          {"efficiency", point.efficiency.value},
          optional_field("hours", point.hours),
          optional_field("cost", point.cost),
          {"predicted", true},
          {"basis", std::string("fit")}};
}

std::vector<Field> fit_fields(const Fit& fit) {
  return {optional_field("stops_paying_at", fit.stops_paying_at),
          optional_field("efficient_up_to", fit.efficient_up_to),
          {"held_out_error", fit.last.error},
          {"held_out_in_range", fit.last.predicted.own_figure().holds(fit.last.measured)}};
}

std::string fits_as_csv(const std::vector<FittedCurve>& fitted) {
  std::vector<std::vector<Field>> rows;
  for (const auto& [curve, fit] : fitted) {
    for (const FittedPoint& point : fit.points) {
      std::vector<Field>& row = rows.emplace_back(fitted_point_fields(curve, point));
      for (Field& field : fit_fields(fit)) row.push_back(std::move(field));
      row.push_back({"warnings", warning_codes(fit.warnings)});
    }
  }
  return fields_as_csv(rows);
}

std::string fits_as_json(const std::vector<FittedCurve>& fitted) {
  Json all = Json::array();
  for (const auto& [curve, fit] : fitted) {
    Json json{{"series", curve.name}, {"model", fit.model}};
    json.update(fields_as_json(fit_fields(fit)));
    json["held_out"] = fields_as_json(fitted_point_fields(curve, fit.last.predicted));
    json["held_out"]["measured"] = fit.last.measured * own_unit(curve).factor;
    for (const FittedPoint& point : fit.points)
      json["points"].push_back(fields_as_json(fitted_point_fields(curve, point)));
    json["warnings"] = warnings_as_json(fit.warnings);
    all.push_back(std::move(json));
  }
  return json_text({{"predictions", all}});
}

}  // namespace

std::string fit_report(const std::vector<FittedCurve>& fitted, std::string_view format) {
  if (format == "csv") return fits_as_csv(fitted);
  if (format == "json") return fits_as_json(fitted);
  std::vector<Table> tables;
  tables.reserve(fitted.size());
  for (const auto& [curve, fit] : fitted) tables.push_back(fit_table(curve, fit));
  return prediction_tables_as(format, tables);
}

}  // namespace scalelab

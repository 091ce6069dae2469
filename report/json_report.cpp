#include "model/json.hpp"
#include "report/point_fields.hpp"
#include "report/prose.hpp"
#include "report/report.hpp"
#include "report/wording.hpp"

namespace scalelab {
namespace {

Json point_json(const Curve& curve, const Point& point) {
  Json json = Json::object();
  for (const auto fields_of : {point_fields, derived_fields}) {
    for (const Field& field : fields_of(curve, point)) {
      if (field.value) json[field.name] = option_json(*field.value);
    }
  }
  for (const Rate& rate : point.other_rates)
    json["other_rates"].push_back({{"value", rate.value}, {"unit", rate.unit}});
  json.update(Json(point.accuracy));
  json["warnings"] = Json::array();
  for (const Warning& warning : all_warnings(curve, point))
    json["warnings"].push_back({{"code", warning.name()}, {"message", warning.message}});
  return json;
}

Json baseline_json(const Point& point) {
  Json json = Json::object();
  if (point.count > 0) json["count"] = point.count;
  json[point.is_rate_only ? "rate" : "seconds"] = *point.own_figure();
  return json;
}

Json allocation_json(const Allocation& allocation) {
  Json json{{"node_hours", allocation.node_hours}};
  if (allocation.core_hours) json["core_hours"] = *allocation.core_hours;
  if (allocation.gpu_hours) json["gpu_hours"] = *allocation.gpu_hours;
  if (allocation.cost) json["cost"] = *allocation.cost;
  return json;
}

Json budget_json(const Analysis& analysis) {
  Json json{{"total", allocation_json(analysis.budget->total)}};
  for (const BudgetLine& line : analysis.budget->lines) {
    const Curve& curve = analysis.curves[line.measured.curve];
    Json entry{{"name", line.planned.name},
               {"series", curve.name},
               {"runs", line.planned.runs},
               {"amount", line.amount.text()},
               {"count", analysis.point_at(line.measured).count},
               {"count_unit", to_string(curve.count_unit)},
               {"nodes", line.nodes},
               {"hours_each", line.hours_each}};
    entry.update(allocation_json(line.allocation));
    json["lines"].push_back(std::move(entry));
  }
  return json;
}

Json curve_json(const Curve& curve, const Analysis& analysis) {
  Json json{{"series", curve.name},
            {"scaling", to_string(curve.scaling)},
            {"count_unit", to_string(curve.count_unit)},
            {"swept", options_json(curve.swept)}};
  if (curve.has_chosen_speedup) {
    json["baseline"] = baseline_json(analysis.point_at(*analysis.chosen_baseline));
    json["baseline"]["series"] = analysis.curves[analysis.chosen_baseline->curve].name;
  } else if (const Point* baseline = curve.baseline()) {
    json["baseline"] = baseline_json(*baseline);
  }
  if (curve.quoted) json["reading"] = curve.quoted->reading;
  if (curve.limit) {
    const Point& last = curve.points[curve.limit->last_good];
    const Threshold& threshold = analysis.settings.threshold;
    if (&last != curve.baseline() || threshold.gain_per_doubling || last.efficiency >= threshold.efficiency)
      json["largest_efficient_count"] = last.count;
    json["verdict"] = verdict(curve, threshold);
  }
  for (const PredictedPoint& point : curve.predictions) {
    Json entry{{"count", point.count},
               {"value", point.figure},
               {"speedup", point.speedup},
               {"efficiency", point.efficiency}};
    if (point.range) entry.update({{"low", point.range->low}, {"high", point.range->high}});
    json["predictions"].push_back(std::move(entry));
    json["prediction_method"] = curve.prediction_method;
  }
  for (const Point& point : curve.points) json["points"].push_back(point_json(curve, point));
  return json;
}

Json block_json(const ProblemBlock& block, const Analysis& analysis) {
  Json json{{"title", block_title(block, analysis)}};
  if (block.best_cpu_row) json["best_cpu"] = block.rows[*block.best_cpu_row].label;
  for (const BlockRow& row : block.rows) {
    Json entry{{"label", row.label}};
    entry.update(point_json(analysis.curves[row.curve], analysis.point_of(row)));
    json["rows"].push_back(std::move(entry));
  }
  return json;
}

}  // namespace

std::string json_report(const Analysis& analysis) {
  Json json{{"curves", Json::array()}, {"problems", Json::array()}};
  for (const Curve& curve : analysis.curves) json["curves"].push_back(curve_json(curve, analysis));
  for (const ProblemBlock& block : analysis.blocks) json["problems"].push_back(block_json(block, analysis));
  if (analysis.budget) json["budget"] = budget_json(analysis);
  if (const std::string methods = methods_paragraph(analysis); !methods.empty()) json["methods"] = methods;
  json["next_steps"] = next_steps(analysis);
  return json_text(json);
}

}  // namespace scalelab

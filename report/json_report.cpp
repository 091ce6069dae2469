#include "core/json.hpp"
#include "report/point_fields.hpp"
#include "report/report.hpp"
#include "report/tables.hpp"

namespace scalelab {
namespace {

Json point_json(const Curve& curve, const Point& point) {
  Json json = Json::object();
  for (const Field& field : point_fields(curve, point)) {
    if (field.value) json[field.name] = option_json(*field.value);
  }
  for (const Rate& rate : point.other_rates)
    json["other_rates"].push_back({{"value", rate.value}, {"unit", rate.unit}});
  json.update(Json(point.accuracy));
  json["warnings"] = Json::array();
  for (const Warning& warning : all_warnings(curve, point))
    json["warnings"].push_back({{"code", warning.code}, {"message", warning.message}});
  return json;
}

Json curve_json(const Curve& curve) {
  Json json{{"series", curve.name},
            {"scaling", curve.scaling},
            {"count_unit", curve.count_unit},
            {"swept", options_json(curve.swept)}};
  if (const Point* baseline = curve.baseline()) {
    json["baseline"]["count"] = baseline->count;
    json["baseline"][baseline->is_rate_only ? "rate" : "seconds"] =
        baseline->is_rate_only ? baseline->rate->value : *baseline->seconds;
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
  for (const Curve& curve : analysis.curves) json["curves"].push_back(curve_json(curve));
  for (const ProblemBlock& block : analysis.blocks) json["problems"].push_back(block_json(block, analysis));
  return json_text(json);
}

}  // namespace scalelab

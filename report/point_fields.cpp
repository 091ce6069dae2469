#include "report/point_fields.hpp"

#include "report/tables.hpp"

namespace scalelab {

std::vector<Field> point_fields(const Curve& curve, const Point& point) {
  using Value = std::optional<OptionValue>;
  const auto real = [](std::optional<double> value) { return value ? Value(*value) : std::nullopt; };
  const auto whole = [](std::optional<int> value) { return value ? Value(Index{*value}) : std::nullopt; };
  const auto text = [](const std::string& value) { return value.empty() ? std::nullopt : Value(value); };
  const bool is_rate = curve.program && curve.program->kind.starts_with("rate");
  return {{"series", curve.name},
          {"scaling", curve.scaling},
          {"size", point.size > 0 ? Value(point.size) : std::nullopt},
          {"count", whole(point.count)},
          {"count_unit", curve.count_unit},
          {"kind", text(is_rate ? "rate" : "time")},
          {"value", real(point.is_rate_only ? point.rate->value : point.seconds)},
          {"unit", text(is_rate ? curve.program->unit : "s")},
          {"speedup", real(point.speedup)},
          {"efficiency", real(point.efficiency)},
          {"rate", point.rate ? real(point.rate->value) : std::nullopt},
          {"rate_unit", point.rate ? text(point.rate->unit) : std::nullopt},
          {"rate_with_transfers", real(point.rate_with_transfers)},
          {"vs_best_cpu", real(point.ratio_to_best_cpu)},
          {"error", real(point.error)},
          {"status", to_string(point.status)},
          {"reason", text(point.reason)},
          {"problem", curve.named_problem.empty() ? problem_title(curve, point) : curve.named_problem},
          {"workload", curve.workload},
          {"device", curve.device},
          {"precision", text(curve.precision)},
          {"ranks", whole(point.ranks)},
          {"threads", whole(point.threads)},
          {"nodes", whole(point.nodes)},
          {"launches", whole(point.launches)},
          {"samples_taken", whole(point.samples)},
          {"settings", text(settings_text(point.settings))},
          {"place", text(point.place)},
          {"vs_median", real(point.ratio_to_median)}};
}

std::vector<Warning> all_warnings(const Curve& curve, const Point& point) {
  std::vector<Warning> warnings = point.warnings;
  if (point.ratio_warning) warnings.push_back(*point.ratio_warning);
  warnings.insert(warnings.end(), curve.warnings.begin(), curve.warnings.end());
  return warnings;
}

}  // namespace scalelab

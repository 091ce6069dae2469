#include "report/point_fields.hpp"

#include "report/wording.hpp"

namespace scalelab {
namespace {

using Value = std::optional<OptionValue>;

Value real(std::optional<double> value) { return value ? Value(*value) : std::nullopt; }
Value whole(std::optional<int> value) { return value ? Value(Index{*value}) : std::nullopt; }
Value text(const std::string& value) { return value.empty() ? std::nullopt : Value(value); }

template <class Whole, class Part>
Value part_of(const std::optional<Whole>& whole, Part Whole::*part) {
  return whole ? real((*whole).*part) : std::nullopt;
}

}  // namespace

std::vector<Field> point_fields(const Curve& curve, const Point& point) {
  const auto known = [](int value) { return value > 0 ? whole(value) : std::nullopt; };
  const std::string time_unit = "s" + curve.per_amount();
  return {{"series", curve.name},
          {"scaling", to_string(curve.scaling)},
          {"size", point.size > 0 ? Value(point.size) : std::nullopt},
          {"count", known(point.count)},
          {"count_unit", text(to_string(curve.count_unit))},
          {"kind", text(curve.is_rate() ? "rate" : "time")},
          {"value", real(point.own_figure())},
          {"unit", text(curve.is_rate() ? curve.unit : time_unit)},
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
          {"workload", text(curve.workload)},
          {"device", text(to_string(curve.device))},
          {"precision", text(curve.precision)},
          {"ranks", known(point.ranks)},
          {"threads", known(point.threads)},
          {"nodes", whole(point.nodes)},
          {"launches", whole(point.launches)},
          {"samples_taken", whole(point.samples)},
          {"settings", text(point.throughput ? settings_text(point.settings) : "")},
          {"place", text(point.place)},
          {"vs_median", real(point.ratio_to_median)}};
}

std::vector<Field> derived_fields(const Curve& curve, const Point& point) {
  return {{"origin", text(curve.quoted ? "quoted" : "measured")},
          {"source", text(!curve.quoted                 ? curve.source
                          : point.quoted_source.empty() ? curve.quoted->path
                                                        : point.quoted_source)},
          {"accuracy", text(point.quoted_accuracy)},
          {"low", part_of(point.spread, &Spread::low)},
          {"high", part_of(point.spread, &Spread::high)},
          {"interval", text(point.spread ? point.spread->basis() : "")},
          {"speedup_low", part_of(point.speedup_spread, &Spread::low)},
          {"speedup_high", part_of(point.speedup_spread, &Spread::high)},
          {"efficiency_low", part_of(point.efficiency_spread, &Spread::low)},
          {"efficiency_high", part_of(point.efficiency_spread, &Spread::high)},
          {"speedup_interval", text(point.speedup_spread ? point.speedup_spread->basis() : "")},
          {"load_balance", part_of(point.factors, &EfficiencyFactors::load_balance)},
          {"communication_efficiency", part_of(point.factors, &EfficiencyFactors::communication)},
          {"computation_scaling", part_of(point.factors, &EfficiencyFactors::computation)},
          {"serial_fraction", real(point.serial_fraction)},
          {"step_efficiency", real(point.step_efficiency)},
          {"speedup_per_doubling", real(point.gain_per_doubling)},
          {"roofline_share", part_of(point.ceiling, &Ceiling::share)},
          {"bound", text(point.ceiling ? point.ceiling->bound : "")},
          {"run", text(point.run ? curve.run.text() : "")},
          {"run_seconds", part_of(point.run, &RunCharge::seconds)},
          {"run_hours", part_of(point.run, &RunCharge::hours)},
          {"run_joules", part_of(point.run, &RunCharge::joules)},
          {"run_cost", part_of(point.run, &RunCharge::cost)},
          {"watts", part_of(point.power, &Power::watts)},
          {"watts_of", text(point.power ? point.power->parts : "")},
          {"rate_per_watt", real(point.rate_per_watt())},
          {"price", real(point.price_per_hour)},
          {"rate_per_price", real(point.rate_per_price())}};
}

std::vector<Warning> all_warnings(const Curve& curve, const Point& point) {
  std::vector<Warning> warnings = point.warnings;
  if (point.ratio_warning) warnings.push_back(*point.ratio_warning);
  warnings.insert(warnings.end(), curve.warnings.begin(), curve.warnings.end());
  return warnings;
}

}  // namespace scalelab

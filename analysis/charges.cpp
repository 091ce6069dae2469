#include "analysis/charges.hpp"

#include <fmt/format.h>

#include <set>

#include "analysis/axis.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace scalelab {
namespace {

/// What the point's time is the time of: a step, the "ns" of days/ns, or a run.
std::string timed_unit(const Curve& curve) {
  if (curve.is_per_step) return "steps";
  return curve.timed_amount().empty() ? "runs" : curve.timed_amount();
}

std::vector<Rate> every_rate(const Point& point) {
  std::vector<Rate> rates = point.other_rates;
  if (point.rate) rates.insert(rates.begin(), {point.rate->value * point.rate_shares, point.rate->unit});
  return rates;
}

/// What was timed or, of a rate, one of whatever it counts.
Amount run_as_timed(const Curve& curve) {
  if (!curve.is_rate()) return {static_cast<double>(curve.steps), timed_unit(curve)};
  const auto unit = parse_rate_unit(curve.unit);
  return {1, unit ? unit->amount : "runs"};
}

std::optional<int> resources_used(const Curve& curve, const Point& point) {
  if (curve.count_unit == CountUnit::gpus) return point.count;
  if (curve.is_on_gpus() && point.gpus > 0) return point.gpus;
  if (curve.device == DeviceKind::cpu && point.cores > 0) return point.cores;
  return point.nodes && curve.per_node ? std::optional(*point.nodes * *curve.per_node) : std::nullopt;
}

void require_one_count_unit(const std::vector<Curve>& curves) {
  std::set<std::pair<std::optional<DeviceKind>, CountUnit>> kinds;
  for (const Curve& curve : curves) {
    if (curve.has_counts()) kinds.emplace(curve.device, curve.count_unit);
  }
  if (kinds.size() > 1) {
    throw InputError(
        "these series count different hardware, so say what each price is for, as in "
        "--price core=0.05,gpu=2.5");
  }
}

void charge_point(const Curve& curve, Point& point, const std::map<std::string, double>& prices) {
  if (!point.price_per_hour && prices.contains("") && point.count > 0)
    point.price_per_hour = prices.at("") * point.count;
  if (!point.price_per_hour)
    point.price_per_hour = hourly_price(curve, resources_used(curve, point), nodes_of(curve, point), prices);
  const auto seconds = seconds_for(curve, point, curve.run);
  if (!seconds) return;
  RunCharge& run = point.run.emplace(RunCharge{*seconds});
  if (point.count > 0) run.hours = *seconds / 3600 * point.count;
  if (point.power) run.joules = point.power->watts * point.power->slowdown * *seconds;
  if (point.price_per_hour) run.cost = *seconds / 3600 * *point.price_per_hour;
}

}  // namespace

std::optional<double> seconds_for(const Curve& curve, const Point& point, const Amount& amount) {
  if (point.seconds) {
    if (const auto factor = amount_conversion(amount.unit, timed_unit(curve)))
      return amount.value * *factor * *point.seconds;
    if (!curve.quoted && curve.is_per_step && amount_conversion(amount.unit, "runs"))
      return amount.value * static_cast<double>(curve.steps) * *point.seconds;
  }
  for (const Rate& rate : every_rate(point)) {
    const auto unit = parse_rate_unit(rate.unit);
    if (const auto factor = unit ? amount_conversion(amount.unit, unit->amount) : std::nullopt)
      return amount.value * *factor / rate.value * unit->seconds;
  }
  return std::nullopt;
}

std::vector<std::string> amount_units(const Curve& curve, const Point& point) {
  std::vector<std::string> units;
  if (point.seconds) units.push_back(timed_unit(curve));
  for (const Rate& rate : every_rate(point)) {
    if (const auto unit = parse_rate_unit(rate.unit)) units.push_back(unit->amount);
  }
  return units;
}

std::optional<double> hourly_price(const Curve& curve, std::optional<int> used, std::optional<int> nodes,
                                   const std::map<std::string, double>& prices) {
  const std::string resource = curve.is_on_gpus() ? "gpu" : "core";
  if (used && curve.device && prices.contains(resource)) return *used * prices.at(resource);
  return nodes && prices.contains("node") ? std::optional(*nodes * prices.at("node")) : std::nullopt;
}

void add_charges(std::vector<Curve>& curves, const AnalysisSettings& settings) {
  if (settings.prices.contains("")) require_one_count_unit(curves);
  std::set<std::string> units;
  bool uses_amount = false;
  bool has_price = false;
  for (Curve& curve : curves) {
    const Point* first = curve.baseline();
    if (first == nullptr) continue;
    const bool fits = settings.amount && seconds_for(curve, *first, *settings.amount);
    curve.run = fits ? *settings.amount : run_as_timed(curve);
    uses_amount = uses_amount || fits;
    for (const std::string& unit : amount_units(curve, *first)) units.insert(unit);
    for (Point& point : curve.points) {
      if (point.is_comparable()) charge_point(curve, point, settings.prices);
      has_price = has_price || point.price_per_hour;
    }
  }
  if (settings.amount && !uses_amount) {
    throw InputError(fmt::format("--amount is in {}, and these series can be asked for: {}",
                                 settings.amount->unit,
                                 units.empty() ? "nothing" : join({units.begin(), units.end()}, ", ")));
  }
  if (!settings.prices.empty() && !has_price)
    throw InputError("--price fits no series: price what they count, or give --per-node");
}

}  // namespace scalelab

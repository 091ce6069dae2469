#include "analysis/budget.hpp"

#include <fmt/format.h>

#include "analysis/axis.hpp"
#include "analysis/charges.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "model/grouping.hpp"

namespace scalelab {
namespace {

std::size_t curve_for(const PlannedRun& planned, const std::vector<Curve>& curves) {
  if (!planned.series.empty()) return find_curve(pointers_to<Curve, CurveInfo>(curves), planned.series);
  if (curves.size() == 1) return 0;
  try {
    return find_curve(pointers_to<Curve, CurveInfo>(curves), planned.name);
  } catch (const InputError& error) {
    throw InputError(fmt::format("add a column 'series' that says what to time it by: {}", error.what()));
  }
}

CountUnit planned_unit(const PlannedRun& planned, const Curve& curve) {
  return planned.count_unit == CountUnit::none ? curve.count_unit : planned.count_unit;
}

/// The comparable or predicted point on the planned count, if there is one. In nodes, the last is the
/// fullest.
const CurvePoint* point_on(const PlannedRun& planned, const Curve& curve) {
  const CountUnit unit = planned_unit(planned, curve);
  const CurvePoint* found = nullptr;
  for (const std::vector<CurvePoint>* points : {&curve.points, &curve.prediction.points}) {
    for (const CurvePoint& point : *points) {
      if (point.is_comparable() && count_of(curve, point, unit) == planned.count) found = &point;
    }
    if (found != nullptr) break;
  }
  return found;
}

/// Whether a rehearsal of the curve's series stands for this very curve.
bool rehearses(const Curve& rehearsal, const Curve& curve) {
  return !curve.rehearsal && rehearsal.device == curve.device && rehearsal.scaling == curve.scaling &&
         rehearsal.count_unit == curve.count_unit && rehearsal.processor_model() == curve.processor_model() &&
         rehearsal.points[0].problem.key == curve.points[0].problem.key;
}

/// A measurement comes first, then the series' only rehearsal, and then a prediction.
std::pair<const Curve*, const CurvePoint*> basis_for(const PlannedRun& planned,
                                                     const std::vector<Curve>& curves) {
  const Curve& curve = curves[curve_for(planned, curves)];
  if (!curve.has_counts() || curve.is_survey) throw InputError(fmt::format("'{}' has no counts", curve.name));
  const CurvePoint* own = point_on(planned, curve);
  if (own != nullptr && own->origin != Origin::predicted) return {&curve, own};
  std::vector<const Curve*> rehearsals;
  std::vector<const Curve*> unlike;
  for (const Curve& other : curves) {
    if (!other.rehearsal || other.series_without_device() != curve.series_without_device() ||
        point_on(planned, other) == nullptr)
      continue;
    (rehearses(other, curve) ? rehearsals : unlike).push_back(&other);
  }
  if (rehearsals.size() > 1)
    throw InputError(fmt::format("name the rehearsal to time it by, such as '{}'", rehearsals[0]->name));
  if (rehearsals.size() == 1) return {rehearsals[0], point_on(planned, *rehearsals[0])};
  if (own != nullptr) return {&curve, own};
  if (!unlike.empty())
    throw InputError(fmt::format(
        "only '{}' has that count, for another problem or processor; name it as the series if you mean it",
        unlike[0]->name));

  std::vector<std::string> counts;
  for (const Point& point : curve.points) {
    if (point.is_comparable()) counts.push_back(std::to_string(point.count));
  }
  const CountUnit unit = planned_unit(planned, curve);
  throw InputError(fmt::format(
      "'{}' has no valid figure on {}; it has them on {} {}{}, and --predict adds others", curve.name,
      counted(planned.count, count_noun(unit)), counts.empty() ? "no" : join(counts, ", "),
      count_noun(curve.count_unit), counts == std::vector<std::string>{"1"} ? "" : "s"));
}

/// A predicted point has only its own figure. In strong scaling, any amount gains as that does.
std::optional<double> seconds_on(const Curve& curve, const CurvePoint& point, const Quantity& amount) {
  if (point.origin != Origin::predicted) return seconds_for(curve, *point.figure, amount);
  if (curve.is_weak())
    return curve.unit.per_count() == CountUnit::none ? seconds_for(curve, *point.figure, amount)
                                                     : std::nullopt;
  const Figure& known = *curve.baseline()->figure;
  const std::optional<double> seconds = seconds_for(curve, known, amount);
  return seconds ? std::optional(*seconds * known.throughput / point.figure->throughput) : std::nullopt;
}

BudgetLine budget_line(const PlannedRun& planned, const std::vector<Curve>& curves,
                       const AnalysisSettings& settings) {
  const Quantity amount = parse_amount(planned.amount);
  const auto basis = basis_for(planned, curves);
  const Curve& curve = *basis.first;
  const CurvePoint& point = *basis.second;
  BudgetLine line{planned, amount, {static_cast<const CurveInfo&>(curve), point}};

  const auto seconds = seconds_on(curve, point, line.amount);
  if (!seconds) {
    const std::vector<std::string> units = amount_units(curve, *point.figure);
    throw InputError(fmt::format("'{}' cannot time {}: {}", curve.name, line.amount.text(),
                                 units.empty() ? curve.unit.text() + " is no amount in a time"
                                               : "give the amount in " + join(units, " or ")));
  }
  const auto nodes = nodes_of(curve, point);
  if (!nodes) {
    throw InputError(fmt::format("whole nodes are charged: give --per-node, the {}s in a node of '{}'",
                                 count_noun(curve.count_unit), curve.name));
  }
  line.nodes = *nodes;
  line.hours_each = *seconds / 3600;
  const double hours = planned.runs * line.hours_each;
  Allocation& allocation = line.allocation;
  allocation.node_hours = hours * *nodes;
  if (const auto& spread = point.figure->spread; spread && spread->origin != Origin::measured)
    line.node_hours_range = point.figure->as_throughput(*spread).inverted().scaled(point.figure->throughput *
                                                                                   allocation.node_hours);

  // A predicted time holds only for the nodes that the model filled.
  const std::optional<int> per_node = point.resources.per_node ? point.resources.per_node : curve.per_node;
  const CountUnit part = curve.node_part();
  if (per_node != curve.per_node &&
      (settings.per_node.contains(part) || settings.per_node.contains(CountUnit::none))) {
    throw InputError(
        fmt::format("'{}' is predicted for {} in a node: drop --per-node, or describe your node with --probe",
                    curve.name, counted(*per_node, count_noun(part))));
  }
  const auto charged = per_node ? std::optional(*nodes * *per_node) : std::nullopt;
  if (charged && curve.device)
    (curve.is_on_gpus() ? allocation.gpu_hours : allocation.core_hours) = hours * *charged;
  // A table prices its own rows, and no predicted one.
  auto price = point.remarks.price || (point.origin == Origin::predicted && curve.baseline()->remarks.price)
                   ? std::nullopt
                   : hourly_price(curve, charged, nodes, settings.prices);
  if (!price && point.price_per_hour && curve.count_unit == CountUnit::nodes) price = point.price_per_hour;
  if (!price && point.price_per_hour && charged) price = *point.price_per_hour / point.count * *charged;
  if (price) allocation.cost = hours * *price;
  return line;
}

}  // namespace

Budget make_budget(const std::vector<PlannedRun>& plan, const std::vector<Curve>& curves,
                   const AnalysisSettings& settings) {
  Budget budget;
  for (const PlannedRun& planned : plan) {
    try {
      budget.lines.push_back(budget_line(planned, curves, settings));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", planned.place, error.what()));
    }
  }
  // A sum that left a line out would pass for the whole.
  const auto sum = [&](std::optional<double> Allocation::*part, std::optional<DeviceKind> device) {
    std::optional<double> total;
    for (const BudgetLine& line : budget.lines) {
      const std::optional<DeviceKind> own = line.basis.curve.device;
      if (device && own && own != device) continue;
      if (!(line.allocation.*part)) return std::optional<double>();
      total = total.value_or(0) + *(line.allocation.*part);
    }
    return total;
  };
  budget.total = {0, sum(&Allocation::core_hours, DeviceKind::cpu),
                  sum(&Allocation::gpu_hours, DeviceKind::gpu), sum(&Allocation::cost, std::nullopt)};
  for (const BudgetLine& line : budget.lines) budget.total.node_hours += line.allocation.node_hours;
  return budget;
}

}  // namespace scalelab

#include "analysis/scaling.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"

namespace scalelab {
namespace {

/// A point to divide by, and its throughput in the measure of the curve that is divided.
struct Reference {
  const Point* point;
  double throughput;
};

/// Unless something says that they differ: of a program or a table, only its user knows.
bool may_be_one_problem(const Curve& a, const Curve& b) {
  if (!a.named_problem.empty() && !b.named_problem.empty())
    return lower_case(a.named_problem) == lower_case(b.named_problem);
  if (a.is_workload() && b.is_workload()) return a.baseline()->problem_key == b.baseline()->problem_key;
  return a.is_rate() || b.is_rate() || a.is_per_step == b.is_per_step;
}

std::optional<Reference> chosen_reference(const Curve& curve, const Curve& owner, const Point& chosen) {
  if (&curve == &owner) return Reference{&chosen, *chosen.throughput};
  if (curve.scaling != owner.scaling || !may_be_one_problem(curve, owner)) return std::nullopt;
  // The later points of weak curves solve other problems, so curves meet at their first.
  const auto ratio = times_faster(*owner.baseline(), *curve.baseline());
  if (!ratio) return std::nullopt;
  return Reference{
      &chosen, *curve.baseline()->throughput * *ratio * *chosen.throughput / *owner.baseline()->throughput};
}

std::optional<Spread> spread_over(const Point& point, const Reference& reference) {
  const Point& base = *reference.point;
  if (&point == &base || !point.spread || !base.spread) return std::nullopt;
  return ratio_of(point.as_throughput(*point.spread),
                  base.as_throughput(*base.spread).scaled(reference.throughput / *base.throughput));
}

void add_efficiency(Point& point, const Reference& reference, bool is_strong) {
  const Point& base = *reference.point;
  const double growth = static_cast<double>(point.count) / base.count;
  point.efficiency = *point.throughput / reference.throughput / growth;
  if (const auto spread = spread_over(point, reference)) point.efficiency_spread = spread->scaled(1 / growth);
  if (is_strong && base.count == 1 && growth > 1)
    point.serial_fraction = (1 / *point.efficiency - 1) / (growth - 1);
  if (!point.activity) return;
  const Activity at_base = base.activity.value_or(Activity{});
  const double balance = point.activity->load_balance / at_base.load_balance;
  const double communication = point.activity->communication / at_base.communication;
  // What is left is the baseline's useful time for a unit of work, summed over its count, over this point's.
  point.factors = {balance, communication, *point.efficiency / (balance * communication)};
}

void add_ratios(Curve& curve, const Reference& of_speedup, const Reference& of_efficiency) {
  const Point* before = nullptr;
  for (Point& point : curve.points) {
    if (!point.is_comparable()) continue;
    point.speedup = *point.throughput / of_speedup.throughput;
    point.speedup_spread = spread_over(point, of_speedup);
    if (point.count == 0) continue;
    add_efficiency(point, of_efficiency, !curve.is_weak());
    if (before != nullptr && before->count < point.count) {
      const double gain = *point.throughput / *before->throughput;
      const double growth = static_cast<double>(point.count) / before->count;
      point.step_efficiency = gain / growth;
      point.gain_per_doubling = std::pow(gain, 1 / std::log2(growth));
    }
    before = &point;
  }
}

/// Over the curve's own baseline, whichever the report has chosen.
void warn_of_superlinear(Curve& curve) {
  constexpr double most_plausible_efficiency = 1.1;
  const Point& base = *curve.baseline();
  for (Point& point : curve.points) {
    if (!point.efficiency || *point.efficiency / *base.efficiency <= most_plausible_efficiency * (1 + 1e-12))
      continue;
    const bool is_single = point.launches == 1 || base.launches == 1;
    const char* standing =
        curve.quoted || !is_single ? ""
        : point.unconfirmed_case.empty() && base.unconfirmed_case.empty() && curve.is_of_a_study
            ? "; both points were launched twice, and it stands"
            : "; it rests on single launches, and a cold first launch can cause that";
    warn_once(point.warnings,
              {WarningCode::superlinear, fmt::format("the efficiency is above 110%{}", standing)});
  }
}

std::optional<ScalingLimit> find_limit(const Curve& curve, const Threshold& threshold) {
  std::vector<std::size_t> measured;
  for (std::size_t i = 0; i < curve.points.size(); ++i) {
    if (curve.points[i].efficiency) measured.push_back(i);
  }
  if (measured.empty() || curve.points[measured.back()].count == curve.points[measured[0]].count)
    return std::nullopt;

  constexpr double rounding = 1 + 1e-12;
  const auto is_good = [&](const Point& point) {
    return threshold.gain_per_doubling
               ? point.gain_per_doubling.value_or(2) * rounding >= *threshold.gain_per_doubling
               : *point.efficiency * rounding >= threshold.efficiency;
  };
  ScalingLimit limit{.last_good = measured[0]};
  for (const std::size_t i : measured) {
    // A good doubling after a bad one only makes up lost ground.
    if (!is_good(curve.points[i]) && threshold.gain_per_doubling) break;
    if (is_good(curve.points[i])) limit.last_good = i;
  }
  for (const std::size_t i : measured) {
    if (i < limit.last_good && !is_good(curve.points[i])) limit.dips.push_back(curve.points[i].count);
    if (i > limit.last_good && !limit.next) limit.next = i;
  }
  const std::size_t fastest =
      std::ranges::max(measured, {}, [&](std::size_t i) { return curve.points[i].speedup; });
  if (!curve.is_weak() && curve.points[fastest].speedup > curve.points[measured.back()].speedup)
    limit.fastest = fastest;
  return limit;
}

std::optional<std::size_t> try_curve(const std::vector<Curve>& curves, const std::string& name) {
  std::optional<std::size_t> found;
  int best = 0;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const Curve& curve = curves[i];
    if (lower_case(curve.name + " " + to_string(curve.scaling)) == lower_case(name)) return i;
    if (lower_case(curve.name) != lower_case(name)) continue;
    // A series that is swept both ways means its strong curve.
    const int fit = (curve.name == name ? 3 : 1) + (!curve.is_weak() ? 1 : 0);
    if (fit > best) found = i;
    best = std::max(best, fit);
  }
  return found;
}

}  // namespace

std::size_t find_curve(const std::vector<Curve>& curves, const std::string& name) {
  if (const auto found = try_curve(curves, name)) return *found;
  std::vector<std::string> names;
  names.reserve(curves.size());
  for (const Curve& curve : curves) names.push_back(distinct_name(curve, curves));
  throw InputError(
      names.size() <= 12
          ? fmt::format("there is no series '{}'; there are: '{}'", name, join(names, "', '"))
          : fmt::format("there is no series '{}'; did you mean '{}'?", name, nearest_word(name, names)));
}

PointAddress find_baseline(const std::vector<Curve>& curves, const std::string& typed) {
  const std::size_t at = try_curve(curves, typed) ? std::string::npos : typed.rfind('@');
  const auto count = parse_integer(at == std::string::npos ? "" : typed.substr(at + 1));
  const std::size_t position = find_curve(curves, count ? typed.substr(0, at) : typed);
  const Curve& curve = curves[position];
  std::vector<std::string> counts;
  for (std::size_t i = 0; i < curve.points.size() && !curve.is_survey; ++i) {
    if (!curve.points[i].is_comparable()) continue;
    if (!count || curve.points[i].count == *count) return {position, i};
    counts.push_back(std::to_string(curve.points[i].count));
  }
  throw InputError(counts.empty() ? fmt::format("'{}' has no point that can be a baseline", curve.name)
                                  : fmt::format("'{}' has no valid figure at {}; it has them at {}",
                                                curve.name, count.value_or(0), join(counts, ", ")));
}

std::vector<std::string> cases_to_confirm(const std::vector<Curve>& curves) {
  std::set<std::string> ids;
  for (const Curve& curve : curves) {
    for (const Point& point : curve.points) {
      if (!has_warning(point.warnings, WarningCode::superlinear) || curve.baseline() == nullptr) continue;
      // A study that an earlier version finished is left as it is.
      if (point.predates_confirming && curve.baseline()->predates_confirming) continue;
      ids.insert({point.unconfirmed_case, curve.baseline()->unconfirmed_case});
    }
  }
  ids.erase("");
  return {ids.begin(), ids.end()};
}

void add_scaling(std::vector<Curve>& curves, std::optional<PointAddress> chosen, const Threshold& threshold) {
  for (Curve& curve : curves) {
    if (curve.baseline() == nullptr) continue;
    const Reference own{curve.baseline(), *curve.baseline()->throughput};
    std::optional<Reference> other;
    if (chosen) {
      const Curve& owner = curves[chosen->curve];
      other = chosen_reference(curve, owner, owner.points[chosen->point]);
      curve.has_chosen_speedup = other.has_value();
      // Cores and GPUs have no common efficiency.
      curve.has_chosen_efficiency =
          other && curve.count_unit == owner.count_unit && curve.device == owner.device;
      if (!other) {
        curve.warnings.push_back(
            {WarningCode::own_baseline,
             fmt::format("it has another problem, scaling or unit than '{}', and keeps its own baseline",
                         owner.name)});
      }
    }
    if (!curve.has_counts() && !other) continue;
    add_ratios(curve, other.value_or(own), curve.has_chosen_efficiency ? *other : own);
    warn_of_superlinear(curve);
    curve.limit = find_limit(curve, threshold);
  }
}

}  // namespace scalelab

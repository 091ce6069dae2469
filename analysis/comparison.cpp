#include "analysis/comparison.hpp"

#include <fmt/format.h>

#include <array>

#include "core/text.hpp"

namespace scalelab {
namespace {

/// A rebuilt program, new hardware or another commit is what a comparison is for, so none is in the key.
std::string case_key(const Curve& curve, const Point& point, bool by_name, bool is_table_beside_records) {
  // A table knows a study's curve only by the name that a report gave it.
  if (is_table_beside_records) {
    const std::string& place = point.resources.place;
    return shell_command({curve.name + (place.empty() ? "" : "/" + place), to_string(curve.scaling),
                          to_string(curve.count_unit), std::to_string(point.count),
                          std::to_string(point.problem.size)});
  }
  // What best_of chooses may change with the upgrade.
  const bool is_chosen = !point.launches.settings.all().empty();
  // On a GPU, a workload's threads only set it up and check it.
  const bool has_any_threads = is_chosen || (curve.is_workload() && curve.is_on_gpus());
  return shell_command(
      {by_name ? curve.series_without_device() : "", to_string(curve.scaling), to_string(curve.device),
       curve.is_workload() ? curve.workload()->transport : "", to_string(curve.count_unit),
       std::to_string(point.count), has_any_threads ? "" : std::to_string(point.resources.threads),
       point.resources.place,
       curve.is_workload() && !is_chosen ? point.problem.key : std::to_string(point.problem.size),
       curve.is_workload() || is_chosen ? "" : point.problem.title});
}

/// Even a few samples say more of the noise than none.
Spread relative_speed(const Point& point) {
  const double own = point.figure->own();
  const std::optional<Spread> known = point.origin == Origin::rehearsed
                                          ? point.figure->spread
                                          : spread_of(point.figure->observations, point.launches.used > 1);
  const Spread spread = known.value_or(Spread{own, own, true, false});
  return point.figure->as_throughput(spread).scaled(1 / point.figure->throughput);
}

std::optional<Estimate> rehearsed_over_measured(const Point& rehearsed, const Point& measured) {
  if (!rehearsed.is_valid() || !measured.is_valid()) return std::nullopt;
  const std::optional<double> ratio = times_faster(*measured.figure, *rehearsed.figure);
  if (!ratio) return std::nullopt;
  const Spread range = rehearsed.figure->spread->scaled(*ratio / *rehearsed.seconds());
  return Estimate{*ratio, range.low, range.high};
}

void judge(Change& change, double threshold) {
  const Point& before = *change.old_point;
  const Point& after = *change.new_point;
  if (change.checks_a_rehearsal()) {
    change.rehearsed_over_measured = change.old_curve->rehearsal ? rehearsed_over_measured(before, after)
                                                                 : rehearsed_over_measured(after, before);
    return;
  }
  const bool fails = !after.figure || (after.launches.failed > 0 && before.launches.failed == 0);
  if (before.figure && fails) change.verdict = Verdict::lost;
  if (!before.is_valid() || !after.is_valid()) return;
  if (before.seconds() && after.seconds() &&
      change.old_curve->unit.is_per_step() != change.new_curve->unit.is_per_step())
    return;
  change.slowdown = times_faster(*before.figure, *after.figure);
  if (!change.slowdown) return;
  const double slowdown = *change.slowdown;
  const Spread spread = ratio_of(relative_speed(before), relative_speed(after)).scaled(slowdown);
  if (before.figure->observations.size() > 1 || after.figure->observations.size() > 1) change.spread = spread;
  if (fails) return;

  if (slowdown > 1 + threshold) {
    change.verdict = spread.low > 1 ? Verdict::slower : Verdict::within_noise;
  } else if (slowdown < 1 / (1 + threshold)) {
    change.verdict = spread.high < 1 ? Verdict::faster : Verdict::within_noise;
  } else {
    change.verdict = Verdict::same;
  }
}

/// With its problem, which may be why it has no partner.
std::string lone_case_name(const Curve& curve, const Point& point) {
  return case_name(curve, point) +
         (curve.is_workload() ? fmt::format(" [{}]", problem_title(curve, point)) : "");
}

}  // namespace

std::string to_string(Verdict verdict) {
  constexpr std::array names{"same", "faster", "slower", "within noise", "lost", "not judged"};
  return names.at(static_cast<std::size_t>(verdict));
}

bool Comparison::has_regression() const {
  if (!only_old.empty() && !checks_a_rehearsal()) return true;
  return std::ranges::any_of(changes, [](const Change& change) {
    return change.verdict == Verdict::slower || change.verdict == Verdict::lost;
  });
}

std::string case_name(const CurveInfo& curve, const Point& point) {
  return fmt::format("{}{}{}{}{}{}", curve.name, curve.is_quoted() ? " (quoted)" : "",
                     curve.is_weak() ? ", weak" : "",
                     point.count > 0 ? ", " + counted(point.count, count_noun(curve.count_unit)) : "",
                     point.resources.place.empty() ? "" : ", ", point.resources.place);
}

void Comparison::keep_common_cases() {
  only_old.clear();
  std::erase_if(changes, [](const Change& change) {
    return change.new_point->status == Status::skipped || change.new_point->status == Status::pending;
  });
}

Comparison compare_curves(const std::vector<Curve>& old_curves, const std::vector<Curve>& new_curves,
                          double threshold) {
  // Two tables of one series each are named after their files.
  const bool by_name = !(old_curves.size() == 1 && new_curves.size() == 1 && old_curves[0].is_quoted() &&
                         new_curves[0].is_quoted());
  const bool is_mixed = std::ranges::all_of(old_curves, &Curve::is_quoted) !=
                        std::ranges::all_of(new_curves, &Curve::is_quoted);
  std::multimap<std::string, std::pair<const Curve*, const CurvePoint*>> unmatched;
  for (const Curve& curve : new_curves) {
    for (const CurvePoint& point : curve.points)
      unmatched.emplace(case_key(curve, point, by_name, is_mixed), std::pair(&curve, &point));
  }
  Comparison comparison{threshold};
  for (const Curve& curve : old_curves) {
    for (const CurvePoint& point : curve.points) {
      const auto [first, last] = unmatched.equal_range(case_key(curve, point, by_name, is_mixed));
      if (first == last) {
        if (point.figure) comparison.only_old.push_back(lone_case_name(curve, point));
        continue;
      }
      judge(
          comparison.changes.emplace_back(Change{&curve, first->second.first, &point, first->second.second}),
          threshold);
      unmatched.erase(first);
    }
  }
  for (const auto& entry : unmatched) {
    const auto [curve, point] = entry.second;
    if (point->figure) comparison.only_new.push_back(lone_case_name(*curve, *point));
  }
  return comparison;
}

}  // namespace scalelab

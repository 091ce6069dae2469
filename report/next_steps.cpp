#include <fmt/format.h>

#include <cmath>
#include <functional>

#include "report/point_fields.hpp"
#include "report/prose.hpp"
#include "report/wording.hpp"

namespace scalelab {
namespace {

using CurveTest = std::function<bool(const Curve&)>;

CurveTest with_a_point(std::function<bool(const CurvePoint&)> test) {
  return [test = std::move(test)](const Curve& curve) {
    return !curve.is_quoted() && std::ranges::any_of(curve.points, test);
  };
}

CurveTest with_status(Status status) {
  return with_a_point([status](const CurvePoint& point) { return point.status == status; });
}

/// The curves that have a warning, by the advice for it.
std::map<std::string_view, std::set<const CurveInfo*>> curves_by_advice(const Analysis& analysis) {
  std::map<std::string_view, std::set<const CurveInfo*>> curves;
  for (const std::vector<PointInReport>& points : points_by_curve(analysis)) {
    for (const PointInReport& at : points) {
      for (const Warning& warning : at.all_warnings()) curves[kind_of(warning.code).advice].insert(at.curve);
    }
  }
  return curves;
}

double start_up_of(const Curve& curve, const EfficiencyFactors& factors) {
  return curve.kind == FigureKind::wall ? factors.start_up.value_or(HUGE_VAL) : HUGE_VAL;
}

/// A profile has no split for ranks that share a GPU.
bool would_gain_from_a_profile(const Curve& curve) {
  if (!curve.is_program() || curve.program()->is_profiled || !curve.limit || !curve.limit->next) return false;
  const Resources& resources = curve.points[*curve.limit->next].resources;
  return resources.ranks > 1 && (!curve.is_on_gpus() || resources.gpus >= resources.ranks);
}

bool is_limited_by_start_up(const Curve& curve) {
  if (!curve.limit || !curve.limit->next) return false;
  const auto& factors = curve.points[*curve.limit->next].factors;
  return factors && start_up_of(curve, *factors) <
                        std::min({factors->load_balance, factors->communication, factors->computation});
}

CurveTest limited_by(double EfficiencyFactors::*cause) {
  return [cause](const Curve& curve) {
    if (!curve.limit || !curve.limit->next) return false;
    const auto& factors = curve.points[*curve.limit->next].factors;
    return factors && (*factors).*cause == std::min({factors->load_balance, factors->communication,
                                                     factors->computation, start_up_of(curve, *factors)});
  };
}

std::string names_of(const Analysis& analysis, const CurveTest& test) {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> names;
  for (const Curve& curve : analysis.curves) {
    if (test(curve)) names.push_back(curve.distinct_name());
  }
  return first_few(names, most_named);
}

}  // namespace

std::vector<std::string> next_steps(const Analysis& analysis) {
  const auto stands_alone = [](const Curve& curve) {
    return !curve.is_workload() && curve.named_problem.empty();
  };
  const bool has_several_origins = std::ranges::any_of(analysis.curves, [&](const Curve& curve) {
    const Curve& first = analysis.curves[0];
    return &curve != &first &&
           !(curve.is_quoted() && first.is_quoted() && curve.quotation()->path == first.quotation()->path);
  });
  std::vector<std::pair<CurveTest, std::string>> rules{
      {with_a_point([](const CurvePoint& point) { return !point.misses.empty(); }),
       "Find out why points miss what the study expects"},
      {with_status(Status::failed),
       "Mend the cause of each failure, from its note and its log, then repeat the sweep: it runs only what "
       "is missing"},
      {with_status(Status::timeout), "Raise `timeout` for the cases that ran out of time, or lower `steps`"},
      {with_status(Status::pending),
       "Finish the cases that have not run, by repeating the sweep or the submission"},
  };
  auto warned = curves_by_advice(analysis);
  for (const WarningKind& kind : warning_kinds()) {
    if (const auto curves = warned.extract(kind.advice))
      rules.emplace_back([in_need = curves.mapped()](const Curve& curve) { return in_need.contains(&curve); },
                         kind.advice);
  }
  rules.insert(
      rules.end(),
      {{with_a_point(
            [](const CurvePoint& point) { return point.is_comparable() && point.launches.used < 6; }),
        "Set launches = 6 or more, so that the intervals cover the noise between launches"},
       {[](const Curve& curve) {
          return curve.limit && !curve.limit->next &&
                 (curve.points.back().efficiency || curve.points.back().status == Status::skipped);
        },
        "Add larger counts, to show where scaling ends"},
       {[](const Curve& curve) {
          return curve.is_quoted() && curve.limit && curve.baseline()->launches.used < 6;
        },
        "Time each count six times or more, a row for each, to get intervals"},
       {is_limited_by_start_up,
        "Start-up ends the scaling: run longer, or give a `metric` that leaves it out"},
       {would_gain_from_a_profile, "Add profile = true, to see why the scaling ends"},
       {limited_by(&EfficiencyFactors::communication),
        "Communication ends the scaling: stay below that count, or give each rank more work"},
       {limited_by(&EfficiencyFactors::load_balance),
        "Imbalance ends the scaling: try counts that divide the problem evenly, and look for a slow core or "
        "node"},
       {limited_by(&EfficiencyFactors::computation),
        "Computation itself slows down, as when cores share memory bandwidth or the pieces get small: try "
        "fewer ranks on a node, or a larger size"},
       {[&](const Curve& curve) { return has_several_origins && stands_alone(curve); },
        "To put programs and tables that solve one problem into one chart, give --problem NAME"}});

  std::vector<std::string> steps;
  for (const auto& [applies, advice] : rules) {
    if (const std::string names = names_of(analysis, applies); !names.empty())
      steps.push_back(fmt::format("{} ({}).", advice, names));
  }
  return steps;
}

}  // namespace scalelab

#include <fmt/format.h>

#include <functional>

#include "report/point_fields.hpp"
#include "report/prose.hpp"
#include "report/wording.hpp"

namespace scalelab {
namespace {

using CurveTest = std::function<bool(const Curve&)>;

CurveTest with_a_point(std::function<bool(const Point&)> test) {
  return [test = std::move(test)](const Curve& curve) {
    return !curve.quoted && std::ranges::any_of(curve.points, test);
  };
}

CurveTest with_status(Status status) {
  return with_a_point([status](const Point& point) { return point.status == status; });
}

/// Of every kind of warning that has this advice.
CurveTest in_need_of(std::string_view advice) {
  return [advice](const Curve& curve) {
    return std::ranges::any_of(curve.points, [&](const Point& point) {
      return std::ranges::any_of(all_warnings(curve, point), [&](const Warning& warning) {
        return kind_of(warning.code).advice == advice;
      });
    });
  };
}

CurveTest limited_by(double EfficiencyFactors::*cause) {
  return [cause](const Curve& curve) {
    if (!curve.limit || !curve.limit->next) return false;
    const auto& factors = curve.points[*curve.limit->next].factors;
    return factors && (*factors).*cause ==
                          std::min({factors->load_balance, factors->communication, factors->computation});
  };
}

std::string names_of(const Analysis& analysis, const CurveTest& test) {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> names;
  for (const Curve& curve : analysis.curves) {
    if (test(curve)) names.push_back(distinct_name(curve, analysis.curves));
  }
  if (const std::size_t all = names.size(); all > most_named) {
    names.resize(most_named - 1);
    names.push_back(fmt::format("{} more", all - names.size()));
  }
  return listed(names);
}

}  // namespace

std::vector<std::string> next_steps(const Analysis& analysis) {
  const auto stands_alone = [](const Curve& curve) {
    return !curve.is_workload() && curve.named_problem.empty();
  };
  const bool has_several_origins = std::ranges::any_of(analysis.curves, [&](const Curve& curve) {
    const Curve& first = analysis.curves[0];
    return &curve != &first && !(curve.quoted && first.quoted && curve.quoted->path == first.quoted->path);
  });
  std::vector<std::pair<CurveTest, std::string>> rules{
      {with_status(Status::failed),
       "Mend the cause of each failure, from its note and its log, then repeat the sweep: it runs only what "
       "is missing"},
      {with_status(Status::timeout), "Raise `timeout` for the cases that ran out of time, or lower `steps`"},
      {with_status(Status::pending),
       "Finish the cases that have not run, by repeating the sweep or the submission"},
  };
  for (const WarningKind& kind : warning_kinds()) {
    const auto has_it = [&](const auto& rule) { return rule.second == kind.advice; };
    if (std::ranges::none_of(rules, has_it)) rules.emplace_back(in_need_of(kind.advice), kind.advice);
  }
  rules.insert(
      rules.end(),
      {{with_a_point([](const Point& point) { return point.is_comparable() && point.launches < 6; }),
        "Set launches = 6 or more, so that the intervals cover the noise between launches"},
       {[](const Curve& curve) {
          return curve.limit && !curve.limit->next &&
                 (curve.points.back().efficiency || curve.points.back().status == Status::skipped);
        },
        "Add larger counts, to show where scaling ends"},
       {[](const Curve& curve) { return curve.quoted && curve.limit && curve.baseline()->launches < 6; },
        "Time each count six times or more, a row for each, to get intervals"},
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

#include "app/report_predictions.hpp"

#include <fmt/format.h>

#include "app/workload_forecast.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace scalelab {
namespace {

std::vector<FittedPoint> fitted_points(Curve& curve, const std::vector<int>& counts) {
  const Fit fit = fit_curve(curve, counts);
  curve.prediction_method =
      fmt::format("A fit to the {} measured counts: {}. Given the others, it misses the last by {:.0f}%",
                  fit.counts_used, fit.model, 100 * std::abs(fit.last.error));
  for (const Warning& warning : fit.warnings) curve.prediction_method += fmt::format("; {}", warning.message);
  return fit.points;
}

}  // namespace

void add_predictions(Analysis& analysis, const std::vector<int>& counts, const Registry& registry,
                     const Evidence& evidence) {
  std::vector<std::string> refusals;
  for (Curve& curve : analysis.curves) {
    std::vector<int> wanted = counts;
    const std::string why_not = why_no_fit(curve);
    for (const Point& point : curve.points) {
      // The workload's model only goes on from the largest measured count.
      if (point.is_comparable())
        std::erase_if(
            wanted, [&](int count) { return why_not.empty() ? count == point.count : count <= point.count; });
    }
    if (wanted.empty() || curve.baseline() == nullptr || !curve.has_counts()) continue;
    if (!why_not.empty())
      curve.prediction_method =
          "From the workload's cost, its kernel's efficiency at the size of one rank's share, and the "
          "machine's links (the catalogue's, where none was probed)";
    for (const FittedPoint& point :
         why_not.empty() ? fitted_points(curve, wanted) : forecast_curve(curve, wanted, registry, evidence)) {
      const Estimate& figure = point.own_figure();
      curve.predictions.push_back({point.count, figure.value, Interval{figure.low, figure.high},
                                   point.speedup.value, point.efficiency.value});
    }
    if (curve.predictions.empty()) {
      refusals.push_back(fmt::format(
          "cannot predict {}: {}{}", one_line(curve.name), why_not,
          curve.is_workload() ? "; nor is there a machine file with the links and memory for it" : ""));
    }
  }
  if (std::ranges::all_of(analysis.curves, [](const Curve& curve) { return curve.predictions.empty(); })) {
    if (!refusals.empty()) throw InputError(join(refusals, "\n"));
    refusals.emplace_back("--predict names no count that a series with figures lacks");
  }
  for (const std::string& refusal : refusals) fmt::print(stderr, "scalelab: warning: {}\n", refusal);
}

}  // namespace scalelab

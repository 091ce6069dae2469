#include "analysis/analysis.hpp"

#include "analysis/axis.hpp"
#include "analysis/ceilings.hpp"
#include "analysis/charges.hpp"
#include "analysis/quoted.hpp"

namespace scalelab {
namespace {

/// Tables that name a series alike, or as a study does, get their paths added.
void add_quoted_curves(std::vector<Curve>& curves, const std::vector<TimingTable>& tables, bool are_weak) {
  for (const TimingTable& table : tables) {
    for (Curve& curve : make_quoted_curves(table, are_weak)) curves.push_back(std::move(curve));
  }
  for (const bool by_whole_path : {false, true}) {
    std::map<std::pair<std::string, Scaling>, int> uses;
    for (const Curve& curve : curves) ++uses[{curve.name, curve.scaling}];
    for (Curve& curve : curves) {
      if (!curve.quoted || uses[{curve.name, curve.scaling}] == 1) continue;
      const Path path = curve.quoted->path;
      curve.name = curve.series + "/" + (by_whole_path ? path : path.stem()).string();
    }
  }
}

/// A time such as days/ns is a rate too, by which it can stand beside ns/day.
void add_inverse_rates(Curve& curve) {
  const std::string amount = curve.timed_amount();
  if (amount.empty()) return;
  const bool is_simulated_time = amount_conversion(amount, "ns").has_value();
  for (Point& point : curve.points) {
    if (!point.seconds) continue;
    point.rate = is_simulated_time ? Rate{86400 / *point.seconds, amount + "/day"}
                                   : Rate{1 / *point.seconds, amount + "/s"};
  }
}

}  // namespace

Analysis analyse_evidence(const Evidence& evidence, const AnalysisSettings& settings) {
  Analysis analysis{.settings = settings,
                    .systems = describe_systems(evidence.records, evidence.study_files),
                    .curves = make_curves(evidence.records, settings.loose_are_weak)};
  std::vector<Curve>& curves = analysis.curves;
  add_quoted_curves(curves, evidence.tables, settings.loose_are_weak);
  set_node_sizes(curves, settings);
  for (Curve& curve : curves) {
    if (!curve.is_workload() && curve.named_problem.empty()) curve.named_problem = settings.problem;
    add_inverse_rates(curve);
    add_ceilings(curve, analysis.systems);
    if (settings.axis != CountUnit::none) count_in(curve, settings.axis);
  }
  if (!settings.baseline.empty()) analysis.chosen_baseline = find_baseline(curves, settings.baseline);
  add_scaling(curves, analysis.chosen_baseline, settings.threshold);
  add_charges(curves, settings);
  analysis.blocks = make_blocks(curves);
  if (!evidence.plan.empty()) analysis.budget = make_budget(evidence.plan, curves, settings);
  return analysis;
}

}  // namespace scalelab

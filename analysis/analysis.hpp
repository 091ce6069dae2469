#pragma once

#include "analysis/blocks.hpp"
#include "analysis/budget.hpp"
#include "analysis/scaling.hpp"
#include "analysis/systems.hpp"
#include "model/timing_table.hpp"

namespace scalelab {

/// Everything that a report is made from.
struct Evidence {
  std::vector<SourcedRecord> records;
  /// By the records' source.
  std::map<std::string, StudyFiles> study_files;
  std::vector<TimingTable> tables;
  std::vector<PlannedRun> plan;
};

/// Every number that a report shows. The formats only lay them out.
struct Analysis {
  AnalysisSettings settings;
  std::vector<System> systems;
  std::vector<Curve> curves;
  std::optional<PointAddress> chosen_baseline;
  std::vector<ProblemBlock> blocks;
  std::optional<Budget> budget;

  const Point& point_of(const BlockRow& row) const { return curves[row.curve].points[row.point]; }
  const Point& point_at(PointAddress address) const { return curves[address.curve].points[address.point]; }
};

/// Throws an InputError where a setting or the plan does not fit the evidence.
Analysis analyse_evidence(const Evidence& evidence, const AnalysisSettings& settings);

}  // namespace scalelab

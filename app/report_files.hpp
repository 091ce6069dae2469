#pragma once

#include "analysis/analysis.hpp"
#include "model/file_safety.hpp"

namespace scalelab {

struct ReportOrder {
  Path folder;
  /// The page names it as what wrote it.
  std::vector<std::string> command;
  /// None of these may be replaced.
  std::vector<FileUse> inputs;
  bool has_linear_axes = false;
};

/// Writes the tables in every format, the page and, if some Python has matplotlib, the figures. Says on
/// standard error what it wrote. Refuses, before it writes any, to replace a file that is not a report's.
void write_report_files(const Analysis& analysis, const ReportOrder& order);

}  // namespace scalelab

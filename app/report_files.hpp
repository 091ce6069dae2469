#pragma once

#include "analysis/analysis.hpp"

namespace scalelab {

/// Names damaged records on standard error, and goes on. Throws an InputError if there is no record at all.
Analysis analyse_paths(const std::vector<Path>& paths, bool loose_are_weak);

/// Writes the tables in every format and, if some Python has matplotlib, the figures. Says on standard
/// error what it wrote.
void write_report_files(const Analysis& analysis, const Path& folder);

}  // namespace scalelab

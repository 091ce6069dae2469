#pragma once

#include <vector>

#include "core/files.hpp"
#include "model/planned_run.hpp"

namespace scalelab {

/// A table with the columns name, runs, amount and count, and perhaps series. docs/proposals.md has an
/// example.
std::vector<PlannedRun> read_plan_file(const Path& path);

}  // namespace scalelab

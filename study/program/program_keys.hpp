#pragma once

#include "model/settings.hpp"
#include "study/plan/study.hpp"

// The keys of a series that runs a user's program.

namespace scalelab {

/// Sets `curve.program`. The curve has its counts, parameters and scaling already.
void read_program(const Setting& series, const Path& folder, CurvePlan& curve);

/// Gives each count its value from each list of the `per_count` table.
void pair_with_counts(const Setting& per_count, std::vector<Count>& counts);

/// Refuses a parameter whose key cannot be a placeholder, or is one already.
void require_placeholder_name(const Setting& parameter);

}  // namespace scalelab

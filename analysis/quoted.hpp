#pragma once

#include "analysis/curves.hpp"
#include "model/timing_table.hpp"

namespace scalelab {

/// A curve for each of the table's series and problems, its repeated rows taken as launches. Points warn
/// where the table's own speedups or efficiencies contradict its figures.
std::vector<Curve> make_quoted_curves(const TimingTable& table, bool weak_by_default);

}  // namespace scalelab

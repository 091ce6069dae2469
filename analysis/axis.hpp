#pragma once

#include "analysis/curves.hpp"
#include "analysis/settings.hpp"

namespace scalelab {

/// The whole nodes that a point takes, if that is known.
std::optional<int> nodes_of(const Curve& curve, const Point& point);

/// Nothing if the point has no such count.
std::optional<int> count_of(const Curve& curve, const Point& point, CountUnit unit);

/// Applies `settings.per_node`. Throws an InputError if one number would have to serve cores and GPUs.
void set_node_sizes(std::vector<Curve>& curves, const AnalysisSettings& settings);

/// Counts the whole curve in that unit. In nodes, only the fullest point on each
/// number of nodes stays. A curve that has no such count keeps its own, and warns.
void count_in(Curve& curve, CountUnit unit);

}  // namespace scalelab

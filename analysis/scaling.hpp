#pragma once

#include "analysis/curves.hpp"
#include "analysis/settings.hpp"

namespace scalelab {

/// Positions in a list of curves, and in that curve's points.
struct PointAddress {
  std::size_t curve = 0;
  std::size_t point = 0;
};

/// SERIES is that curve's smallest count, and SERIES@COUNT one row. Throws an InputError.
PointAddress find_baseline(const std::vector<Curve>& curves, const std::string& typed);

/// Gives each comparable point its speedup, its efficiency and their causes, and each curve its limit.
/// A curve that cannot be compared with the chosen baseline keeps its own, and warns.
void add_scaling(std::vector<Curve>& curves, std::optional<PointAddress> chosen, const Threshold& threshold);

/// The single launches behind each superlinear efficiency that have not been made a second time.
std::vector<std::string> cases_to_confirm(const std::vector<Curve>& curves);

/// By its exact name, or else whatever its case. Throws an InputError that lists the names.
std::size_t find_curve(const std::vector<Curve>& curves, const std::string& name);

}  // namespace scalelab

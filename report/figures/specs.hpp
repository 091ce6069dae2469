#pragma once

#include <set>

#include <vector>

#include "analysis/analysis.hpp"
#include "core/text.hpp"
#include "model/json.hpp"

// Each function gives figures as scripts/render_figures.py reads them. A null is a gap.

namespace scalelab {

/// Time, rate, speedup and efficiency against the count.
std::vector<Json> scaling_figures(const Analysis& analysis);
/// Rate and time against a swept size.
std::vector<Json> size_figures(const Analysis& analysis);
/// A bar chart for each problem.
std::vector<Json> bar_figures(const Analysis& analysis);
/// Where the time of a step goes, for each curve.
std::vector<Json> breakdown_figures(const Analysis& analysis);
std::vector<Json> roofline_figures(const Analysis& analysis);

/// Rings the point that `line` has just been given, if it has a warning, and keeps the codes for the note.
class Rings {
 public:
  void add(Json& line, const std::vector<Warning>& warnings) {
    line["ringed"].push_back(!warnings.empty());
    for (const Warning& warning : warnings) codes_.insert(warning.name());
  }
  void explain(Json& notes) const {
    if (!codes_.empty()) notes.push_back(one_line("Ringed: " + join({codes_.begin(), codes_.end()}, ", ")));
  }

 private:
  std::set<std::string> codes_;
};

inline Json or_null(std::optional<double> value, double factor = 1) {
  return value ? Json(*value * factor) : Json();
}

}  // namespace scalelab

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/analysis.hpp"

namespace scalelab {

struct FigureData {
  /// Each figure's file name, without its ending.
  std::vector<std::string> names;
  /// Every number, label and line of the figures, for the renderer.
  std::string json;
};

/// Speedup and efficiency, for each kind of scaling and unit of count that has a curve of two points or more;
/// and where sizes are swept, rate and time against size.
FigureData make_figures(const Analysis& analysis);

/// Of an earlier report's JSON, so that its figures can be removed.
std::vector<std::string> figure_names_in(std::string_view json);

/// The Python script that draws them.
std::string_view figure_renderer();

}  // namespace scalelab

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

/// Speedup and efficiency, for each kind of scaling and unit of count that has a curve of two points or more.
FigureData make_figures(const Analysis& analysis);

/// Every name that `make_figures` can give, so that figures left by an earlier report can be removed.
std::vector<std::string> possible_figure_names();

/// The Python script that draws them.
std::string_view figure_renderer();

}  // namespace scalelab

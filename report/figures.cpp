#include "report/figures.hpp"

#include <fmt/format.h>

#include <set>

#include "core/json.hpp"
#include "core/text.hpp"
#include "report/tables.hpp"

namespace scalelab {
namespace {

struct FigureKind {
  bool is_speedup;
  std::string scaling;
  std::string count_unit;

  std::string name() const {
    return fmt::format("{}-{}-{}", is_speedup ? "speedup" : "efficiency", scaling, count_unit);
  }
  std::string y_label() const {
    if (!is_speedup) return "Efficiency (%)";
    return scaling == "weak" ? "Scaled speedup" : "Speedup";
  }
};

std::vector<FigureKind> figure_kinds() {
  std::vector<FigureKind> kinds;
  for (const char* count_unit : {"cores", "threads", "gpus", "nodes"}) {
    for (const char* scaling : {"strong", "weak"}) {
      for (const bool is_speedup : {true, false}) kinds.push_back({is_speedup, scaling, count_unit});
    }
  }
  return kinds;
}

/// A count that has no value is a null, where the line breaks.
Json figure_line(const Curve& curve, bool is_speedup) {
  const Point& baseline = *curve.baseline();
  Json line{{"label", fmt::format("{} ({} a step at {})", one_line(curve.name),
                                  format_seconds(*baseline.seconds), baseline.count)}};
  for (const Point& point : curve.points) {
    line["x"].push_back(point.count);
    line["y"].push_back(point.speedup ? Json(is_speedup ? *point.speedup : 100 * *point.efficiency) : Json());
  }
  return line;
}

std::optional<Json> figure_json(const FigureKind& kind, const Analysis& analysis) {
  Json figure{{"name", kind.name()},
              {"title", kind.scaling == "weak" ? "Weak scaling" : "Strong scaling"},
              {"x_label", count_heading(kind.count_unit)},
              {"y_label", kind.y_label()},
              {"log_y", kind.is_speedup}};
  std::set<int> counts;
  std::set<int> baselines;
  for (const Curve& curve : analysis.curves) {
    if (curve.scaling != kind.scaling || curve.count_unit != kind.count_unit ||
        std::ranges::count_if(curve.points, &Point::is_comparable) < 2)
      continue;
    figure["lines"].push_back(figure_line(curve, kind.is_speedup));
    baselines.insert(curve.baseline()->count);
    for (const Point& point : curve.points) {
      if (point.is_comparable()) counts.insert(point.count);
    }
  }
  if (counts.empty()) return std::nullopt;

  figure["x_ticks"] = counts;
  const int last = *counts.rbegin();
  for (const int first : baselines) {
    const Json heights = kind.is_speedup ? Json{1.0, static_cast<double>(last) / first} : Json{100.0, 100.0};
    figure["ideals"].push_back({{"x", {first, last}}, {"y", heights}});
  }
  return figure;
}

}  // namespace

FigureData make_figures(const Analysis& analysis) {
  FigureData data;
  Json figures = Json::array();
  for (const FigureKind& kind : figure_kinds()) {
    if (auto figure = figure_json(kind, analysis)) {
      data.names.push_back(kind.name());
      figures.push_back(std::move(*figure));
    }
  }
  data.json = json_text(figures);
  return data;
}

std::vector<std::string> possible_figure_names() {
  std::vector<std::string> names;
  for (const FigureKind& kind : figure_kinds()) names.push_back(kind.name());
  return names;
}

std::string_view figure_renderer() {
  return
#include "renderer_text.inc"
      ;
}

}  // namespace scalelab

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
  Json line{{"label", fmt::format("{} ({} at {})", one_line(curve.name),
                                  one_line(figure_text(curve, baseline)), baseline.count)}};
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
    if (curve.is_survey || curve.scaling != kind.scaling || curve.count_unit != kind.count_unit ||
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

/// Values by size, under each line's label.
using SizeLines = std::map<std::string, std::map<Index, double>>;

/// Curves that differ in their swept size alone, joined into one line for each count; by the values' unit.
std::map<std::string, SizeLines> lines_by_size(const Analysis& analysis) {
  std::map<std::string, SizeLines> by_unit;
  for (const Curve& curve : analysis.curves) {
    if (!curve.swept.has("size") || curve.scaling == "weak" || curve.is_survey) continue;
    const std::string part = "/size=" + to_text(curve.swept.all().at("size"));
    std::string name = curve.name;
    if (const std::size_t at = name.rfind(part); at != std::string::npos) name.erase(at, part.size());
    for (const Point& point : curve.points) {
      if (!point.is_comparable() || !point.rate || point.size == 0) continue;
      const std::string label =
          fmt::format("{}, {}", one_line(name), counted(point.count, count_noun(curve.count_unit)));
      by_unit[point.rate->unit][label][point.size] = point.rate->value;
      if (!point.is_rate_only) by_unit["s a step"][label][point.size] = *point.seconds;
    }
  }

  return by_unit;
}

std::vector<Json> size_figures(const Analysis& analysis) {
  std::vector<Json> figures;
  for (auto& [unit, lines] : lines_by_size(analysis)) {
    std::erase_if(lines, [](const auto& line) { return line.second.size() < 2; });
    if (lines.empty()) continue;
    const bool is_time = unit == "s a step";
    double highest = 0;
    for (const auto& line : lines) {
      for (const auto& point : line.second) highest = std::max(highest, point.second);
    }
    const Prefix prefix = prefix_for(is_time ? 1 : highest);
    Json figure{{"name", is_time ? "time-by-size" : "rate-by-size-" + slug_of(unit)},
                {"title", is_time ? "Time against size" : "Rate against size"},
                {"x_label", "Size"},
                {"y_label", is_time ? "Time per step (s)" : one_line(prefixed_unit(prefix, unit))},
                {"log_y", is_time},
                {"ideals", Json::array()}};
    std::set<Index> sizes;
    for (const auto& [label, points] : lines) {
      Json line{{"label", label}};
      for (const auto& [size, value] : points) {
        line["x"].push_back(*sizes.insert(size).first);
        line["y"].push_back(value / prefix.factor);
      }
      figure["lines"].push_back(std::move(line));
    }
    figure["x_ticks"] = sizes;
    figures.push_back(std::move(figure));
  }
  return figures;
}

}  // namespace

FigureData make_figures(const Analysis& analysis) {
  Json figures = Json::array();
  for (const FigureKind& kind : figure_kinds()) {
    if (auto figure = figure_json(kind, analysis)) figures.push_back(std::move(*figure));
  }
  for (Json& figure : size_figures(analysis)) figures.push_back(std::move(figure));
  const std::string json = json_text(figures);
  return {figure_names_in(json), json};
}

std::vector<std::string> figure_names_in(std::string_view json) {
  std::vector<std::string> names;
  for (const Json& figure : Json::parse(json, nullptr, false)) {
    // Each is a name in the report's folder, whatever the file has been edited to say.
    if (figure.is_object() && figure.contains("name") && figure["name"].is_string())
      names.push_back(slug_of(figure["name"].get<std::string>()));
  }
  return names;
}

std::string_view figure_renderer() {
  return
#include "renderer_text.inc"
      ;
}

}  // namespace scalelab

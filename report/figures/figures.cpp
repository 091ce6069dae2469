#include "report/figures/figures.hpp"

#include <fmt/format.h>

#include <set>

#include "core/text.hpp"
#include "report/figures/specs.hpp"

namespace scalelab {

FigureData make_figures(const Analysis& analysis, bool has_linear_axes) {
  FigureData data;
  Json figures = Json::array();
  std::set<std::string> taken;
  for (const auto make : {scaling_figures, size_figures, bar_figures, breakdown_figures, roofline_figures}) {
    for (Json& figure : make(analysis)) {
      // Short enough to stay a slug with a number after it.
      const std::string stem = slug_of(figure["name"].get<std::string>().substr(0, 50));
      std::string name = stem;
      for (int number = 2; name.ends_with("-wide") || !taken.insert(name).second; ++number)
        name = fmt::format("{}-{}", stem, number);
      figure["name"] = name;
      if (has_linear_axes && figure["kind"] == "lines") figure["log_x"] = figure["log_y"] = false;
      data.names.push_back(name);
      data.topics.push_back(figure["topic"]);
      figure.erase("topic");
      figures.push_back(std::move(figure));
    }
  }
  data.json = json_text(figures);
  return data;
}

std::vector<std::string> figure_names_in(std::string_view json) {
  std::vector<std::string> names;
  for (const Json& figure : parse_json(json)) {
    // Each is a name in the report's folder, whatever the file has been edited to say.
    if (figure.is_object() && figure.contains("name") && figure["name"].is_string())
      names.push_back(slug_of(figure["name"].get<std::string>()));
  }
  return names;
}

std::string_view figure_renderer() {
  return
#include "render_figures.py.inc"
      ;
}

}  // namespace scalelab

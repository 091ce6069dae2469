#include "report/tables.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "core/text.hpp"

namespace scalelab {
namespace {

using Points = std::vector<const Point*>;

std::string ratio_text(double ratio) {
  return ratio >= 1 ? fmt::format("{:.2f}", ratio) : significant(ratio, 3);
}

std::string percent_text(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

std::string error_text(double error) { return error == 0 ? "0" : fmt::format("{:.1e}", error); }

/// Builds a table column by column, one row for each point. A column with no values is left out.
class TableBuilder {
 public:
  using Cell = std::optional<std::string>;

  TableBuilder(std::string title, Points points) : points_(std::move(points)) {
    table_.title = std::move(title);
    table_.rows.resize(points_.size());
  }

  void say(std::string line) {
    if (!line.empty()) table_.preamble.push_back(std::move(line));
  }

  void add_cells(Table::Column column, const std::vector<Cell>& cells) {
    if (std::ranges::none_of(cells, &Cell::has_value)) return;
    for (std::size_t row = 0; row < cells.size(); ++row)
      table_.rows[row].push_back(cells[row].value_or(column.is_text ? "" : "-"));
    table_.columns.push_back(std::move(column));
  }

  void add(std::string heading, const std::function<Cell(const Point&)>& cell_of) {
    std::vector<Cell> cells;
    for (const Point* point : points_) cells.push_back(cell_of(*point));
    add_cells({std::move(heading)}, cells);
  }

  void add_text(std::string heading, const std::function<std::string(const Point&)>& text_of) {
    std::vector<Cell> cells;
    for (const Point* point : points_)
      cells.push_back(text_of(*point).empty() ? std::nullopt : Cell(text_of(*point)));
    add_cells({std::move(heading), true}, cells);
  }

  void add_number(std::string heading, std::optional<double> Point::*member,
                  const std::function<std::string(double)>& format) {
    add(std::move(heading),
        [&](const Point& point) { return point.*member ? Cell(format(*(point.*member))) : std::nullopt; });
  }

  /// One unit for a whole column, so that its numbers can be compared by eye.
  void add_time(const std::string& heading) {
    double shortest = 1;
    for (const Point* point : points_) shortest = std::min(shortest, point->seconds.value_or(1));
    const auto unit = shortest >= 0.1    ? std::pair("s", 1.0)
                      : shortest >= 1e-4 ? std::pair("ms", 1e3)
                                         : std::pair("us", 1e6);
    add_number(fmt::format("{} ({})", heading, unit.first), &Point::seconds,
               [&](double seconds) { return significant(seconds * unit.second, 4); });
  }

  void add_rates(bool with_transfers) {
    std::vector<std::string> units;
    for (const Point* point : points_) {
      for (const Rate& rate : rates_of(*point)) {
        if (std::ranges::count(units, rate.unit) == 0) units.push_back(rate.unit);
      }
    }
    for (const std::string& unit : units) {
      double lowest = HUGE_VAL;
      for (const Point* point : points_) lowest = std::min(lowest, rate_in(*point, unit).value_or(HUGE_VAL));
      // A program's unit may have a prefix already.
      const bool is_ours = std::ranges::none_of(
          points_, [&](const Point* point) { return point->is_rate_only && point->rate->unit == unit; });
      const Prefix prefix = is_ours && unit.ends_with("/s") ? prefix_for(lowest) : prefix_for(1);
      const auto scaled = [&](std::optional<double> value) {
        return value ? Cell(significant(*value / prefix.factor, 4)) : std::nullopt;
      };
      add(prefixed_unit(prefix, unit), [&](const Point& point) { return scaled(rate_in(point, unit)); });
      if (!with_transfers) continue;
      add("With transfers", [&](const Point& point) {
        return point.rate && point.rate->unit == unit ? scaled(point.rate_with_transfers) : std::nullopt;
      });
    }
  }

  void add_accuracy() {
    std::set<std::string> names;
    for (const Point* point : points_) {
      for (const auto& result : point->accuracy) names.insert(result.first);
    }
    for (const std::string& name : names) {
      add(name, [&](const Point& point) {
        return point.accuracy.contains(name) ? Cell(error_text(point.accuracy.at(name))) : std::nullopt;
      });
    }
  }

  void add_notes(bool of_ratios) {
    std::vector<Cell> cells;
    for (const Point* point : points_) {
      std::vector<std::string> marks;
      if (!point->throughput) marks.push_back(to_string(point->status) + " " + footnote(point->reason));
      for (const Warning& warning : point->warnings)
        marks.push_back(warning.code + " " + footnote(warning.message));
      if (of_ratios && point->ratio_warning)
        marks.push_back(point->ratio_warning->code + " " + footnote(point->ratio_warning->message));
      cells.push_back(marks.empty() ? std::nullopt : Cell(join(marks, ", ")));
    }
    add_cells({"Notes", true}, cells);
  }

  Table finish() {
    for (std::size_t i = 0; i < table_.footnotes.size(); ++i)
      table_.footnotes[i].insert(0, fmt::format("[{}] ", i + 1));
    return std::move(table_);
  }

 private:
  static std::vector<Rate> rates_of(const Point& point) {
    std::vector<Rate> rates = point.other_rates;
    if (point.rate) rates.insert(rates.begin(), *point.rate);
    return rates;
  }

  static std::optional<double> rate_in(const Point& point, const std::string& unit) {
    for (const Rate& rate : rates_of(point)) {
      if (rate.unit == unit) return rate.value;
    }
    return std::nullopt;
  }

  std::string footnote(const std::string& text) {
    if (text.empty()) return "";
    std::vector<std::string>& notes = table_.footnotes;
    if (std::ranges::count(notes, text) == 0) notes.push_back(text);
    return fmt::format("[{}]", std::ranges::find(notes, text) - notes.begin() + 1);
  }

  Points points_;
  Table table_;
};

const std::string& device_model(const Curve& curve) {
  return curve.device == "gpu" ? curve.hardware.gpu_model : curve.hardware.cpu_model;
}

bool counts_steps(const Curve& curve) {
  return !curve.program || curve.steps > 1 || curve.program->unit.ends_with("/step");
}

std::string time_heading(const Curve& curve) {
  if (counts_steps(curve)) return "Time/step";
  return curve.program->kind == "wall" ? "Wall time" : "Time";
}

/// How a program's figure was taken, since its speedups rest on that.
std::string metric_note(const Curve& curve) {
  if (!curve.program) return "";
  const ProgramInfo& program = *curve.program;
  if (program.kind == "wall") return "Wall time of the whole launch: start-up is included";
  if (program.kind == "time") return "Time as the program reports it";
  return fmt::format(
      "{} as the program reports it, taken as {}", program.unit,
      program.kind == "rate" ? "the rate of the whole run" : "a rate that perfect scaling keeps constant");
}

Table curve_table(const Curve& curve) {
  const bool is_weak = curve.scaling == "weak";
  Points points;
  for (const Point& point : curve.points) points.push_back(&point);
  TableBuilder table(fmt::format("{}: {}",
                                 curve.is_survey ? "Survey"
                                 : is_weak       ? "Weak scaling"
                                                 : "Strong scaling",
                                 curve.name),
                     points);
  table.say(fmt::format("{}{}{}{}", is_weak && !curve.program ? "From " : "",
                        problem_title(curve, curve.points[0]), device_model(curve).empty() ? "" : ", on ",
                        device_model(curve)));
  table.say(metric_note(curve));
  if (const Point* baseline = curve.baseline()) {
    table.say(fmt::format("Baseline: {}, {}", counted(baseline->count, count_noun(curve.count_unit)),
                          figure_text(curve, *baseline)));
  }
  for (const Warning& warning : curve.warnings)
    table.say(fmt::format("Warning, {}: {}", warning.code, warning.message));

  table.add_text("Place", [](const Point& point) { return point.place; });
  table.add(count_heading(curve.count_unit), [](const Point& point) { return with_commas(point.count); });
  if (std::ranges::any_of(
          curve.points, [](const Point& point) { return point.ranks != point.count || point.threads > 1; })) {
    table.add("Ranks x threads",
              [](const Point& point) { return fmt::format("{} x {}", point.ranks, point.threads); });
  }
  if (is_weak && !curve.program)
    table.add("Size", [](const Point& point) { return with_commas(point.size); });
  if (curve.program) table.add_text("With", [](const Point& point) { return point.title; });
  table.add_text("Best settings",
                 [](const Point& point) { return point.throughput ? settings_text(point.settings) : ""; });
  table.add_time(time_heading(curve));
  table.add_rates(false);
  table.add_number(is_weak ? "Scaled speedup" : "Speedup", &Point::speedup, ratio_text);
  table.add_number("Efficiency", &Point::efficiency, percent_text);
  table.add_number("vs median", &Point::ratio_to_median, percent_text);
  table.add_number("Error", &Point::error, error_text);
  table.add_accuracy();
  table.add_notes(false);
  return table.finish();
}

Table block_table(const ProblemBlock& block, const Analysis& analysis) {
  Points points;
  std::vector<TableBuilder::Cell> labels;
  std::set<std::string> models;
  std::set<std::string> notes;
  bool has_whole_runs = false;
  for (const BlockRow& row : block.rows) {
    points.push_back(&analysis.point_of(row));
    labels.emplace_back(row.label);
    const Curve& curve = analysis.curves[row.curve];
    has_whole_runs = has_whole_runs || !counts_steps(curve);
    if (curve.program) notes.insert(fmt::format("{}: {}", curve.name, metric_note(curve)));
    models.insert(device_model(analysis.curves[row.curve]));
  }
  models.erase("");
  TableBuilder table(block_title(block, analysis), points);
  table.say(models.empty() ? "" : "On " + join({models.begin(), models.end()}, " and "));
  for (const std::string& note : notes) table.say(note);
  if (block.best_cpu_row) {
    const BlockRow& best = block.rows[*block.best_cpu_row];
    table.say(fmt::format("Best CPU row: {}, {}", best.label,
                          figure_text(analysis.curves[best.curve], analysis.point_of(best))));
  }
  table.add_cells({"Hardware", true}, labels);
  table.add_time(has_whole_runs ? "Time" : "Time/step");
  table.add_rates(true);
  table.add_number("vs best CPU", &Point::ratio_to_best_cpu,
                   [](double ratio) { return ratio_text(ratio) + "x"; });
  table.add_accuracy();
  table.add_notes(true);
  return table.finish();
}

}  // namespace

std::string count_noun(const std::string& count_unit) {
  if (count_unit == "gpus") return "GPU";
  return count_unit == "threads" ? "hardware thread" : count_unit.substr(0, count_unit.size() - 1);
}

std::string count_heading(const std::string& count_unit) {
  std::string heading = count_noun(count_unit) + "s";
  heading[0] = static_cast<char>(std::toupper(heading[0]));
  return heading;
}

std::string problem_title(const Curve& curve, const Point& point) {
  if (curve.program) return join(curve.program->command_template, " ");
  std::vector<std::string> particulars;
  for (const InputFile& input : curve.inputs) particulars.push_back(Path(input.path).filename());
  for (const auto& [name, value] : curve.parameters.all()) {
    // Lists and counts are sizes, which the point's own title gives.
    const auto* count = std::get_if<Index>(&value);
    const bool is_in_title = count != nullptr
                                 ? std::ranges::count(split(point.title, " "), with_commas(*count)) > 0
                                 : std::holds_alternative<std::vector<Index>>(value);
    if (!is_in_title) particulars.push_back(name + " " + to_text(value));
  }
  const std::string title = fmt::format("{}, {}{}{}", curve.workload, point.title,
                                        curve.precision.empty() ? "" : ", ", curve.precision);
  return particulars.empty() ? title : fmt::format("{} ({})", title, join(particulars, ", "));
}

std::string figure_text(const Curve& curve, const Point& point) {
  if (point.is_rate_only) return fmt::format("{} {}", significant(point.rate->value, 4), point.rate->unit);
  return format_seconds(*point.seconds) + (counts_steps(curve) ? " a step" : "");
}

std::string settings_text(const Options& settings) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : settings.all()) parts.push_back(fmt::format("{}={}", key, to_text(value)));
  return join(parts, ", ");
}

std::string block_title(const ProblemBlock& block, const Analysis& analysis) {
  const BlockRow& first = block.rows[0];
  return block.name.empty() ? problem_title(analysis.curves[first.curve], analysis.point_of(first))
                            : block.name;
}

std::vector<Table> make_tables(const Analysis& analysis) {
  std::vector<Table> tables;
  for (const bool weak : {false, true}) {
    for (const Curve& curve : analysis.curves) {
      if ((curve.scaling == "weak") == weak) tables.push_back(curve_table(curve));
    }
  }
  for (const ProblemBlock& block : analysis.blocks) tables.push_back(block_table(block, analysis));
  return tables;
}

}  // namespace scalelab

#include "report/table_builder.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "report/wording.hpp"

namespace scalelab {
namespace {

std::string meaning_of(const Spread& spread) {
  if (spread.is_range) return "Ranges are of fewer than six launches, and are no 95% intervals";
  return spread.covers_launches
             ? "95% intervals cover whole launches"
             : "95% intervals cover one launch's samples, and miss the noise between launches";
}

/// A column in a unit such as cells/s/node shows the rates as they were given.
std::optional<double> rate_in_column(const Point& point, const std::string& unit) {
  if (point.rate && point.rate->unit == unit) return point.rate->value;
  return without_resource(unit) == unit ? point.whole_rate_in(unit) : std::nullopt;
}

}  // namespace

TableBuilder::TableBuilder(std::string title, std::vector<const Point*> points) : points_(std::move(points)) {
  table_.title = std::move(title);
  table_.rows.resize(points_.size());
}

void TableBuilder::say(std::string line) {
  if (!line.empty() && std::ranges::count(table_.preamble, line) == 0)
    table_.preamble.push_back(std::move(line));
}

void TableBuilder::say_warnings(const std::vector<Warning>& warnings) {
  for (const Warning& warning : warnings) say(fmt::format("Warning, {}", warning.text()));
}

void TableBuilder::add_cells(Table::Column column, const std::vector<Cell>& cells) {
  if (std::ranges::none_of(cells, &Cell::has_value)) return;
  for (std::size_t row = 0; row < cells.size(); ++row)
    table_.rows[row].push_back(cells[row].value_or(column.is_text ? "" : "-"));
  table_.columns.push_back(std::move(column));
}

void TableBuilder::add_text(std::string heading, const std::function<std::string(const Point&)>& text_of) {
  std::vector<Cell> cells;
  for (const Point* point : points_)
    cells.push_back(text_of(*point).empty() ? std::nullopt : Cell(text_of(*point)));
  add_cells({std::move(heading), true}, cells);
}

void TableBuilder::add_number(std::string heading, const NumberOf& number_of, const Format& format) {
  std::vector<Cell> cells;
  for (const Point* point : points_) {
    const auto number = number_of(*point);
    cells.push_back(number ? Cell(format(*number)) : std::nullopt);
  }
  add_cells({std::move(heading)}, cells);
}

void TableBuilder::add_spread(const std::function<std::optional<Spread>(const Point&)>& spread_of,
                              const Format& format) {
  std::vector<std::optional<Spread>> spreads;
  std::map<std::string, Spread> bases;
  for (const Point* point : points_) {
    if (const auto& spread = spreads.emplace_back(spread_of(*point))) bases[meaning_of(*spread)] = *spread;
  }
  if (bases.empty()) return;
  std::vector<Cell> cells;
  for (const auto& spread : spreads) {
    if (!spread) {
      cells.emplace_back();
      continue;
    }
    const char* mark = bases.size() == 1         ? ""
                       : spread->is_range        ? " range"
                       : spread->covers_launches ? " launches"
                                                 : " samples";
    cells.emplace_back(fmt::format("[{}, {}]{}", format(spread->low), format(spread->high), mark));
  }
  for (const auto& basis : bases) say(basis.first);
  add_cells({bases.size() > 1                 ? "Interval"
             : bases.begin()->second.is_range ? "Range"
                                              : "95% interval",
             false, true},
            cells);
}

void TableBuilder::add_time(const std::string& heading) {
  double shortest = 1;
  for (const Point* point : points_) shortest = std::min(shortest, point->seconds.value_or(1));
  const TimeUnit unit = time_unit_for(shortest);
  const auto format = [&](double seconds) { return significant(seconds * unit.per_second, 4); };
  add_number(fmt::format("{} ({})", heading, unit.symbol), &Point::seconds, format);
  add_spread([](const Point& point) { return point.is_rate_only ? std::nullopt : point.spread; }, format);
}

void TableBuilder::add_rate(const std::string& unit, bool with_transfers) {
  double lowest = HUGE_VAL;
  for (const Point* point : points_)
    lowest = std::min(lowest, rate_in_column(*point, unit).value_or(HUGE_VAL));
  const bool is_ours = std::ranges::none_of(
      points_, [&](const Point* point) { return point->is_rate_only && point->rate->unit == unit; });
  const Prefix prefix = rate_prefix(lowest, unit, is_ours);
  const auto format = [&](double value) { return significant(value / prefix.factor, 4); };
  // Over the point's own rate, which may be in another unit.
  const auto factor_of = [&](const Point& point) {
    const auto value = rate_in_column(point, unit);
    return value && rate_conversion(point.rate->unit, unit) ? *value / point.rate->value : 0;
  };

  add_number(
      prefixed_unit(prefix, unit), [&](const Point& point) { return rate_in_column(point, unit); }, format);
  add_spread(
      [&](const Point& point) {
        return point.is_rate_only && point.spread && factor_of(point) > 0
                   ? std::optional(point.spread->scaled(factor_of(point)))
                   : std::nullopt;
      },
      format);
  if (!with_transfers) return;
  add_number(
      "With transfers",
      [&](const Point& point) {
        return point.rate_with_transfers && factor_of(point) > 0
                   ? std::optional(*point.rate_with_transfers * factor_of(point))
                   : std::nullopt;
      },
      format);
}

void TableBuilder::add_rates(bool with_transfers) {
  std::vector<std::string> units;
  const auto note_unit = [&](const std::string& unit) {
    const auto shows_it = [&](const std::string& known) {
      return known == unit || (without_resource(known) == known && rate_conversion(unit, known));
    };
    if (std::ranges::none_of(units, shows_it)) units.push_back(unit);
  };
  for (const Point* point : points_) {
    if (point->rate) note_unit(point->rate->unit);
    for (const Rate& rate : point->other_rates) note_unit(rate.unit);
  }
  for (const std::string& unit : units) add_rate(unit, with_transfers);
}

void TableBuilder::add_roofline() {
  add_number(
      "Of roofline",
      [](const Point& point) { return point.ceiling ? std::optional(point.ceiling->share) : std::nullopt; },
      percent_text);
  add_text("Bound", [](const Point& point) { return point.ceiling ? point.ceiling->bound : ""; });
}

void TableBuilder::add_accuracy() {
  std::set<std::string> names;
  for (const Point* point : points_) {
    for (const auto& result : point->accuracy) names.insert(result.first);
  }
  for (const std::string& name : names) {
    add_number(
        name,
        [&](const Point& point) {
          return point.accuracy.contains(name) ? std::optional(point.accuracy.at(name)) : std::nullopt;
        },
        error_text);
  }
  add_text("Accuracy", &Point::quoted_accuracy);
}

void TableBuilder::add_notes(bool of_ratios) {
  std::vector<Cell> cells;
  for (const Point* point : points_) {
    std::vector<std::string> marks;
    const auto mark = [&](const std::string& word, const std::string& text) {
      marks.emplace_back(trim(word + " " + footnote(text)));
    };
    if (!point->throughput) mark(to_string(point->status), point->reason);
    if (!point->quoted_source.empty()) mark("source", point->quoted_source);
    for (const Warning& warning : point->warnings) mark(warning.name(), warning.message);
    if (of_ratios && point->ratio_warning) mark(point->ratio_warning->name(), point->ratio_warning->message);
    cells.push_back(marks.empty() ? std::nullopt : Cell(join(marks, ", ")));
  }
  add_cells({"Notes", true}, cells);
}

Table TableBuilder::finish() {
  for (std::size_t i = 0; i < table_.footnotes.size(); ++i)
    table_.footnotes[i].insert(0, fmt::format("[{}] ", i + 1));
  return std::move(table_);
}

std::string TableBuilder::footnote(const std::string& text) {
  if (text.empty()) return "";
  std::vector<std::string>& notes = table_.footnotes;
  if (std::ranges::count(notes, text) == 0) notes.push_back(text);
  return fmt::format("[{}]", std::ranges::find(notes, text) - notes.begin() + 1);
}

}  // namespace scalelab

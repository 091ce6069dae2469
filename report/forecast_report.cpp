#include <fmt/format.h>

#include <cmath>
#include <set>

#include "report/prediction_report.hpp"
#include "report/prediction_rows.hpp"
#include "report/wording.hpp"

namespace scalelab {
namespace {

struct ForecastRow {
  const Forecast* forecast;
  const ForecastPoint* point;
};

bool is_of_gpus(const Forecast& forecast) { return forecast.device == DeviceKind::gpu; }

std::string hardware_of(const ForecastRow& row) {
  return counted(row.point->count, is_of_gpus(*row.forecast) ? "GPU" : "core");
}

/// The cells of the columns that a machine's table and a ranking share, in one unit for all rows.
class ForecastCells {
 public:
  explicit ForecastCells(const std::vector<ForecastRow>& rows) : steps_(rows[0].forecast->steps) {
    double shortest = 1;
    double lowest = HUGE_VAL;
    for (const ForecastRow& row : rows) {
      if (!row.point->can_run()) continue;
      shortest = std::min(shortest, *row.point->seconds());
      lowest = std::min(lowest, row.point->rate->value);
    }
    time_unit_ = time_unit_for(shortest);
    prefix_ = prefix_for(std::isfinite(lowest) ? lowest : 1);
    rate_unit_ = prefixed_unit(prefix_, rows[0].point->planned.rate_at_one_second.unit);
  }

  std::vector<Table::Column> columns() const {
    return {{fmt::format("Time/step ({})", time_unit_.symbol)},
            {"Range"},
            {fmt::format("Ideal ({})", time_unit_.symbol)},
            {rate_unit_},
            {"Bound", true},
            {"Memory/rank"},
            {"Fits", true},
            {"Cost of " + counted(steps_, "step")}};
  }

  std::vector<std::string> cells(const ForecastPoint& point) const {
    const auto time = [&](double seconds) { return significant(seconds * time_unit_.per_second, 3); };
    const bool runs = point.can_run();
    const Estimate* practical = runs && point.practical_seconds ? &*point.practical_seconds : nullptr;
    return {practical != nullptr ? time(practical->value) : "",
            practical != nullptr ? fmt::format("{} to {}", time(practical->low), time(practical->high)) : "",
            runs ? time(*point.ideal_seconds) : "",
            runs ? (practical != nullptr ? "" : "up to ") + significant(point.rate->value / prefix_.factor, 3)
                 : "",
            runs ? to_string(*point.bound) : "",
            point.planned.memory_bytes ? format_bytes(*point.planned.memory_bytes) : "",
            point.fits.has_value() ? (*point.fits ? "yes" : "no") : "",
            point.price ? (practical != nullptr ? "" : "from ") + significant(*point.price, 3) : ""};
  }

 private:
  Index steps_;
  TimeUnit time_unit_;
  Prefix prefix_{};
  std::string rate_unit_;
};

template <class T>
void extend(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

/// The cell of the Notes column.
std::string footnoted(Table& table, const std::vector<Warning>& warnings) {
  for (const Warning& warning : warnings) {
    const std::string note = fmt::format("{}", warning.text());
    if (std::ranges::count(table.footnotes, note) == 0) table.footnotes.push_back(note);
  }
  return warning_codes(warnings);
}

std::string forecast_problem(const Forecast& forecast, const ForecastPoint& point) {
  return fmt::format("{}, {}, {}", forecast.workload, point.planned.title, forecast.precision);
}

std::string links_text(const Forecast& forecast) {
  std::set<const Link*> seen;
  std::vector<std::string> links;
  for (const ForecastPoint& point : forecast.points) {
    const Link* link = link_of(forecast.processor, point.planned.shape);
    if (point.planned.shape.ranks == 1 || link == nullptr || !seen.insert(link).second) continue;
    links.push_back(fmt::format("{}, {}{}{}/s and {} ({})",
                                point.planned.shape.nodes > 1 ? "between nodes" : "inside a node", link->name,
                                link->name.empty() ? "" : " at ", format_bytes(link->bytes_per_second),
                                format_seconds(link->latency_seconds), link->source));
  }
  return join(links, "; ");
}

Table machine_table(const Forecast& forecast) {
  std::vector<ForecastRow> rows;
  rows.reserve(forecast.points.size());
  for (const ForecastPoint& point : forecast.points) rows.push_back({&forecast, &point});
  const ForecastCells shared(rows);
  const Processor& processor = forecast.processor;
  Table table{.title = fmt::format("Predicted {} scaling: {} on {}", forecast.is_weak ? "weak" : "strong",
                                   forecast.workload, forecast.machine),
              .preamble = {(forecast.is_weak ? "From " : "") + forecast_problem(forecast, forecast.points[0]),
                           fmt::format("Nothing here was run. A node has {}{}{}",
                                       counted(processor.per_node, is_of_gpus(forecast) ? "GPU" : "core"),
                                       processor.model.empty() ? "" : ": ", processor.model)},
              .columns = {{is_of_gpus(forecast) ? "GPUs" : "Cores"}, {"Nodes"}, {"Size"}, {"Efficiency"}}};
  extend(table.preamble, forecast.notes);
  extend(table.columns, shared.columns());
  extend(table.columns, {{is_of_gpus(forecast) ? "GPU-hours" : "Node-hours"}, {"Notes", true}});
  for (const ForecastPoint& point : forecast.points) {
    auto& row = table.rows.emplace_back(std::vector<std::string>{
        with_commas(point.count), with_commas(point.planned.shape.nodes),
        forecast.is_weak && point.planned.size > 0 ? with_commas(point.planned.size) : "",
        point.efficiency ? percent_text(*point.efficiency) : ""});
    extend(row, shared.cells(point));
    extend(row, {point.hours ? significant(*point.hours, 3) : "", footnoted(table, point.warnings)});
  }
  table.footnotes.push_back(fmt::format("Hours are for {}. Peaks and bandwidth: {}",
                                        counted(forecast.steps, "step"), processor.capacities.back().source));
  if (const std::string links = links_text(forecast); !links.empty())
    table.footnotes.push_back("Links: " + links);
  return table;
}

/// Ideal times are no match for practical ones, so they come after them.
std::pair<int, double> time_order(const ForecastPoint& point) {
  if (!point.can_run()) return {2, 0};
  return {point.practical_seconds ? 0 : 1, *point.seconds() / point.planned.work};
}

Table ranking_table(const std::vector<Forecast>& forecasts, const ForecastRanking& ranking) {
  std::vector<ForecastRow> rows;
  for (std::size_t i = 0; i < forecasts.size(); ++i)
    rows.push_back({&forecasts[i], &forecasts[i].points[ranking.positions[i]]});
  std::ranges::stable_sort(rows, {}, [](const ForecastRow& row) { return time_order(*row.point); });
  const auto is_ranked = [&](const ForecastRow& row) {
    return row.point->can_run() && time_order(*row.point).first == time_order(*rows[0].point).first;
  };
  const auto place_by_cost = [&](const ForecastRow& row) {
    return 1 + std::ranges::count_if(rows, [&](const ForecastRow& other) {
             return is_ranked(other) && other.point->price &&
                    *other.point->price / other.point->planned.work <
                        *row.point->price / row.point->planned.work;
           });
  };

  const bool sizes_differ = std::ranges::any_of(
      rows, [&](const ForecastRow& row) { return row.point->planned.work != rows[0].point->planned.work; });
  const ForecastCells shared(rows);
  Table table{
      .title = fmt::format("Predicted ranking: {} on {}", forecasts[0].workload, ranking.name),
      .preamble = {sizes_differ ? "The sizes differ, so the places are for equal work"
                                : forecast_problem(forecasts[0], *rows[0].point)},
      .columns = {{"By time"}, {"By cost"}, {"Machine", true}, {"Hardware", true}, {"Problem", true}}};
  extend(table.columns, shared.columns());
  table.columns.push_back({"Notes", true});
  for (const ForecastRow& row : rows) {
    auto& cells = table.rows.emplace_back(std::vector<std::string>{
        is_ranked(row) ? std::to_string(&row - rows.data() + 1) : "",
        is_ranked(row) && row.point->price ? std::to_string(place_by_cost(row)) : "", row.forecast->machine,
        hardware_of(row), sizes_differ ? row.point->planned.title : ""});
    extend(cells, shared.cells(*row.point));
    cells.push_back(footnoted(table, row.point->warnings));
  }
  return table;
}

/// Each note once, with the machines that it is true of.
std::vector<std::string> pooled_notes(const std::vector<Forecast>& forecasts) {
  std::vector<std::string> notes;
  for (const Forecast& forecast : forecasts) {
    for (const std::string& note : forecast.notes) {
      std::vector<std::string> machines;
      for (const Forecast& other : forecasts) {
        if (std::ranges::count(other.notes, note) > 0) machines.push_back(other.machine);
      }
      const std::string line =
          machines.size() == forecasts.size() ? note : fmt::format("{} ({})", note, listed(machines));
      if (std::ranges::count(notes, line) == 0) notes.push_back(line);
    }
  }
  if (std::ranges::none_of(
          forecasts, [](const Forecast& forecast) { return forecast.processor.price_per_hour.has_value(); }))
    notes.emplace_back("To rank by cost, give prices for an hour, as in --price " + forecasts[0].machine +
                       "=PRICE");
  notes.emplace_back("Nothing here was run. Predict for one machine to see where its figures come from");
  return notes;
}

std::vector<Field> forecast_fields(const Forecast& forecast, const ForecastPoint& point) {
  using Number = std::optional<double>;
  const ForecastCase& planned = point.planned;
  const bool runs = point.can_run();
  const Estimate* practical = runs && point.practical_seconds ? &*point.practical_seconds : nullptr;
  const Number ideal = runs ? point.ideal_seconds : std::nullopt;
  return {{"series", forecast.workload + "/" + forecast.machine},
          {"count", Index{point.count}},
          optional_field("value", practical != nullptr ? practical->value : ideal),
          {"unit", std::string("s")},
          optional_field("low", practical != nullptr ? practical->low : ideal),
          optional_field("high", practical != nullptr ? Number(practical->high) : std::nullopt),
          {"kind", std::string("time")},
          {"count_unit", std::string(is_of_gpus(forecast) ? "gpus" : "cores")},
          {"scaling", std::string(forecast.is_weak ? "weak" : "strong")},
          optional_field("speedup", point.speedup),
          optional_field("efficiency", point.efficiency),
          {"predicted", true},
          {"basis", std::string(point.practical_seconds ? "practical" : "ideal")},
          {"machine", forecast.machine},
          {"ranks", Index{planned.shape.ranks}},
          {"threads", Index{planned.shape.threads}},
          {"nodes", Index{planned.shape.nodes}},
          optional_field("size", planned.size > 0 ? std::optional(planned.size) : std::nullopt),
          {"precision", forecast.precision},
          optional_field("ideal_seconds", ideal),
          optional_field("kernel_efficiency", runs ? point.kernel_efficiency : std::nullopt),
          optional_field("rate", point.rate ? Number(point.rate->value) : std::nullopt),
          {"rate_unit", planned.rate_at_one_second.unit},
          optional_field("bound", runs ? std::optional(to_string(*point.bound)) : std::nullopt),
          optional_field("memory_bytes_per_rank", planned.memory_bytes),
          optional_field("fits", point.fits),
          {"steps", forecast.steps},
          optional_field("hours", point.hours),
          optional_field("cost", point.price),
          {"warnings", warning_codes(point.warnings)}};
}

std::string forecasts_as_json(const std::vector<Forecast>& forecasts) {
  Json all = Json::array();
  for (const Forecast& forecast : forecasts) {
    Json json{{"series", forecast.workload + "/" + forecast.machine},
              {"machine", forecast.machine},
              {"source", forecast.processor.capacities.back().source},
              {"notes", forecast.notes}};
    for (const ForecastPoint& point : forecast.points) {
      Json row = fields_as_json(forecast_fields(forecast, point));
      row["warnings"] = warnings_as_json(point.warnings);
      json["points"].push_back(std::move(row));
    }
    all.push_back(std::move(json));
  }
  return json_text({{"predictions", all}});
}

}  // namespace

std::string forecast_report(const std::vector<Forecast>& forecasts,
                            const std::vector<ForecastRanking>& rankings, std::string_view format) {
  if (format == "json") return forecasts_as_json(forecasts);
  if (format == "csv") {
    std::vector<std::vector<Field>> rows;
    for (const Forecast& forecast : forecasts) {
      for (const ForecastPoint& point : forecast.points) rows.push_back(forecast_fields(forecast, point));
    }
    return fields_as_csv(rows);
  }
  if (forecasts.size() == 1) return prediction_tables_as(format, {machine_table(forecasts[0])});
  std::vector<Table> tables;
  tables.reserve(rankings.size());
  for (const ForecastRanking& ranking : rankings) tables.push_back(ranking_table(forecasts, ranking));
  extend(tables.back().footnotes, pooled_notes(forecasts));
  return prediction_tables_as(format, tables);
}

}  // namespace scalelab

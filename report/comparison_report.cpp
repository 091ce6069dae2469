#include "report/comparison_report.hpp"

#include <fmt/format.h>

#include "model/json.hpp"
#include "report/point_fields.hpp"
#include "report/table.hpp"
#include "report/wording.hpp"

namespace scalelab {
namespace {

std::string change_text(double ratio) { return fmt::format("{:+.1f}%", 100 * (ratio - 1)); }

std::string side_text(const Curve& curve, const Point& point) {
  return point.throughput ? figure_text(curve, point) : to_string(point.status);
}

std::string remarks_on(const Change& change) {
  std::vector<std::string> remarks;
  for (const auto& [side, point] : {std::pair("old", change.old_point), {"new", change.new_point}}) {
    if (!point->reason.empty()) remarks.push_back(fmt::format("{}: {}", side, point->reason));
    for (const Warning& warning : point->warnings)
      remarks.push_back(fmt::format("{}: {}", side, warning.name()));
  }
  if (!change.slowdown && change.old_point->is_valid() && change.new_point->is_valid())
    remarks.emplace_back("the units differ");
  return join(remarks, ", ");
}

std::string summary_of(const Comparison& comparison) {
  std::vector<std::string> parts;
  using enum Verdict;
  for (const Verdict verdict : {slower, lost, faster, same, within_noise, unjudged}) {
    if (const auto count = std::ranges::count(comparison.changes, verdict, &Change::verdict); count > 0)
      parts.push_back(fmt::format("{} {}", count, to_string(verdict)));
  }
  return fmt::format("Of {} in common: {}.", counted(std::ssize(comparison.changes), "case"),
                     join(parts, ", "));
}

std::vector<std::string> caveats_of(const Comparison& comparison) {
  std::vector<std::string> caveats;
  const auto count = [&](auto test) { return std::ranges::count_if(comparison.changes, test); };
  if (const auto cases =
          count([](const Change& change) { return change.slowdown && !change.knows_launch_noise(); });
      cases > 0) {
    caveats.push_back(
        fmt::format("The noise between launches is unknown for {}: a change there may be chance. Repeat both "
                    "sides with launches = 6.",
                    counted(cases, "case")));
  }
  if (count([](const Change& change) { return change.knows_launch_noise() && change.spread->is_range; }) > 0)
    caveats.emplace_back("A range of fewer than six launches understates the noise.");
  if (count([](const Change& change) { return change.verdict == Verdict::within_noise; }) > 0)
    caveats.emplace_back(
        "A change within the noise may still be real. Up to 8 launches, one stray launch sets the interval's "
        "end: use 9 or more.");
  if (!comparison.only_old.empty()) caveats.push_back("Only in the old: " + join(comparison.only_old, "; "));
  if (!comparison.only_new.empty()) caveats.push_back("Only in the new: " + join(comparison.only_new, "; "));
  return caveats;
}

Table comparison_table(const Comparison& comparison) {
  Table table{
      .title = "Change in time, from old to new",
      .preamble = {fmt::format(
          "A case is slower when its time grew by more than {:g}%, and the whole interval lies above 0",
          100 * comparison.threshold)},
      .columns = {{"Case", true},
                  {"Old"},
                  {"New"},
                  {"Change"},
                  {"Interval", false, true},
                  {"Basis", true},
                  {"Verdict", true},
                  {"Notes", true}},
      .footnotes = caveats_of(comparison),
      .conclusion = summary_of(comparison)};
  for (const Change& change : comparison.changes) {
    const auto& spread = change.spread;
    table.rows.push_back(
        {case_name(*change.new_curve, *change.new_point), side_text(*change.old_curve, *change.old_point),
         side_text(*change.new_curve, *change.new_point),
         change.slowdown ? change_text(*change.slowdown) : "-",
         spread ? fmt::format("[{}, {}]", change_text(spread->low), change_text(spread->high)) : "-",
         spread ? spread->basis() : "", to_string(change.verdict), remarks_on(change)});
  }
  return table;
}

std::vector<Field> change_fields(const Change& change) {
  using Value = std::optional<OptionValue>;
  const auto real = [](std::optional<double> value, double less = 0) {
    return value ? Value(*value - less) : std::nullopt;
  };
  const auto field_of = [](const Curve& curve, const Point& point, const std::string& name) {
    const std::vector<Field> fields = point_fields(curve, point);
    return std::ranges::find(fields, name, &Field::name)->value;
  };
  std::vector<Field> fields;
  for (const char* name : {"series", "scaling", "size", "count", "count_unit", "place"})
    fields.push_back({name, field_of(*change.new_curve, *change.new_point, name)});
  const auto& spread = change.spread;
  fields.insert(fields.end(), {{"old", real(change.old_point->own_figure())},
                               {"old_unit", field_of(*change.old_curve, *change.old_point, "unit")},
                               {"new", real(change.new_point->own_figure())},
                               {"new_unit", field_of(*change.new_curve, *change.new_point, "unit")},
                               {"change", real(change.slowdown, 1)},
                               {"low", spread ? real(spread->low, 1) : std::nullopt},
                               {"high", spread ? real(spread->high, 1) : std::nullopt},
                               {"interval", spread ? Value(spread->basis()) : std::nullopt},
                               {"verdict", to_string(change.verdict)}});
  return fields;
}

}  // namespace

std::string comparison_report(const Comparison& comparison, std::string_view format) {
  if (format == "text") return tables_as_text({comparison_table(comparison)});
  if (format == "markdown") return tables_as_markdown({comparison_table(comparison)});
  std::vector<std::vector<Field>> rows;
  for (const Change& change : comparison.changes) rows.push_back(change_fields(change));
  if (format == "csv") return fields_as_csv(rows);

  Json json{
      {"threshold", comparison.threshold}, {"cases", Json::array()}, {"caveats", caveats_of(comparison)}};
  for (const std::vector<Field>& fields : rows) {
    Json& entry = json["cases"].emplace_back(Json::object());
    for (const Field& field : fields) {
      if (field.value) entry[field.name] = option_json(*field.value);
    }
  }
  return json_text(json);
}

}  // namespace scalelab

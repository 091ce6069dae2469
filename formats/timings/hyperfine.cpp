#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "formats/timings/columns.hpp"
#include "formats/timings/known_formats.hpp"
#include "formats/timings/words.hpp"
#include "model/json.hpp"

namespace scalelab::timings {
namespace {

constexpr std::string_view parameter_prefix = "parameter_";

void add_runs(Sheet& sheet, const Json& result) {
  Row row{.cells = Cells(sheet.names.size())};
  row.cells[0] = trim(one_line(result.at("command").get<std::string>()));
  const Json parameters = result.value("parameters", Json::object());
  for (const auto& [name, value] : parameters.items()) {
    const auto place = std::ranges::find(sheet.names, std::string(parameter_prefix) + one_line(name));
    if (place == sheet.names.end())
      sheet.refuse(0, "its commands have different parameters. Give each scan a file of its own");
    row.cells[place - sheet.names.begin()] =
        one_line(value.is_string() ? value.get<std::string>() : value.dump());
  }
  const Json& times = result.at("times");
  const Json codes = result.value("exit_codes", Json::array());
  for (std::size_t run = 0; run < times.size(); ++run) {
    // With an exponent, 1.234 cannot be taken for thousands.
    const double seconds = times.at(run).get<double>();
    row.cells[1] = fmt::format("{}", seconds);
    if (row.cells[1].find('e') == std::string::npos) row.cells[1] += "e0";
    row.failure.clear();
    if (run < codes.size() && codes.at(run) != 0)
      row.failure = codes.at(run).is_null() ? "killed by a signal" : "exit code " + codes.at(run).dump();
    sheet.rows.push_back(row);
  }
}

/// Every command that gives `command` when `value` is put for `placeholder`.
std::vector<std::string> patterns_of(std::string_view command, const std::string& value,
                                     const std::string& placeholder) {
  constexpr std::size_t most_patterns = 256;
  std::vector<std::string> patterns{""};
  for (std::size_t at = command.find(value);
       at != std::string::npos && !value.empty() && patterns.size() < most_patterns;
       at = command.find(value)) {
    std::vector<std::string> longer;
    for (const std::string& pattern : patterns) {
      longer.push_back(fmt::format("{}{}{}", pattern, command.substr(0, at), placeholder));
      longer.push_back(fmt::format("{}{}{}", pattern, command.substr(0, at), value));
    }
    patterns = std::move(longer);
    command.remove_prefix(at + value.size());
  }
  for (std::string& pattern : patterns) pattern += command;
  return patterns;
}

/// hyperfine saves "make -j 2", and not "make -j {jobs}". The pattern that most commands share is that.
void restore_placeholder(Sheet& sheet, Column command, Column parameter) {
  const std::string placeholder = "{" + sheet.names[parameter] + "}";
  std::map<std::string, std::set<std::string>> values_of_pattern;
  for (const Row& row : sheet.rows) {
    for (const std::string& pattern : patterns_of(row.cells[command], row.cells[parameter], placeholder))
      values_of_pattern[pattern].insert(row.cells[parameter]);
  }
  for (Row& row : sheet.rows) {
    row.cells[command] =
        std::ranges::max(patterns_of(row.cells[command], row.cells[parameter], placeholder), {},
                         [&](const std::string& pattern) { return values_of_pattern[pattern].size(); });
  }
}

std::optional<Column> scanned_count(const Sheet& sheet, std::vector<Column> parameters) {
  const auto role = [&](Column column) { return read_heading(sheet.names[column]).role; };
  std::erase_if(parameters, [&](Column column) {
    return (role(column) != Role::count && role(column) != Role::unknown) ||
           !std::ranges::all_of(sheet.rows,
                                [&](const Row& row) { return parse_integer(row.cells[column]) > 0; });
  });
  if (std::ranges::count(parameters, Role::count, role) > 0)
    std::erase_if(parameters, [&](Column column) { return role(column) != Role::count; });
  if (parameters.size() > 1) {
    sheet.refuse(sheet.header_line,
                 fmt::format("{} could each be the count. Choose one with --count, or give --count none",
                             titles_of(sheet, parameters)));
  }
  return parameters.empty() ? std::nullopt : std::optional(parameters[0]);
}

}  // namespace

bool is_hyperfine_json(std::string_view text) {
  const auto tokens = split(text.substr(0, 200), " \t\r\n");
  return fmt::format("{}", fmt::join(tokens, "")).starts_with(R"({"results":[)");
}

Sheet hyperfine_sheet(const std::string& path, std::string_view json_text) {
  Sheet sheet{.path = path, .names = {"command", "seconds"}, .is_known_format = true};
  const Json json = parse_json(json_text);
  if (json.is_discarded()) sheet.refuse(0, "it is not JSON, or is cut off");
  try {
    const Json parameters = json.at("results").at(0).value("parameters", Json::object());
    for (const auto& entry : parameters.items())
      sheet.names.push_back(std::string(parameter_prefix) + one_line(entry.key()));
    for (const Json& result : json.at("results")) add_runs(sheet, result);
  } catch (const Json::exception&) {
    sheet.refuse(0,
                 "this JSON is neither a record nor hyperfine's, whose results each have a command "
                 "and times. Save the timings as CSV");
  }
  sheet.notes.emplace_back("each of hyperfine's runs is a repeat");
  return sheet;
}

void adapt_hyperfine(Sheet& sheet, TableHints& hints) {
  const auto command = sheet.find("command");
  const auto summaries = {"mean", "stddev", "median", "user", "system", "min", "max"};
  const bool is_csv =
      std::ranges::all_of(summaries, [&](const char* name) { return sheet.find(name).has_value(); });
  if (!command || !(is_csv || sheet.is_known_format)) return;
  if (is_csv) {
    for (const char* name : summaries) sheet.names[*sheet.find(name)] += " (s)";
    sheet.notes.emplace_back("hyperfine's CSV has neither single runs nor exit codes, as its JSON has");
  }
  sheet.is_known_format = true;
  if (hints.value.empty()) hints.value = is_csv ? "median" : "2";
  std::vector<Column> parameters;
  for (Column column = 0; column < sheet.names.size(); ++column) {
    if (!sheet.names[column].starts_with(parameter_prefix)) continue;
    sheet.names[column].erase(0, parameter_prefix.size());
    parameters.push_back(column);
  }
  if (hints.count.empty()) {
    const auto scanned = scanned_count(sheet, parameters);
    hints.count = scanned ? sheet.names[*scanned] : "none";
  }
  if (lower_case(hints.count) != "none") {
    const Column count = columns_named(sheet, "--count", hints.count)[0];
    restore_placeholder(sheet, *command, count);
    std::erase(parameters, count);
  }
  // A parameter that the command's name does not show must still keep its runs apart.
  for (const Column column : parameters) {
    for (Row& row : sheet.rows) {
      if (row.cells[*command].find(row.cells[column]) == std::string::npos)
        row.cells[*command] += fmt::format("/{}={}", sheet.names[column], row.cells[column]);
    }
  }
  if (hints.series.empty()) hints.series = std::to_string(*command + 1);
}

}  // namespace scalelab::timings

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "formats/timings/known_formats.hpp"

namespace scalelab::timings {
namespace {

std::optional<Column> first_found(const Sheet& sheet, std::initializer_list<std::string_view> names) {
  const auto* name =
      std::ranges::find_if(names, [&](std::string_view n) { return sheet.find(n).has_value(); });
  return name == names.end() ? std::nullopt : sheet.find(*name);
}

/// Adds a column for one resource of a list such as "cpu=64,gres/gpu=4,node=1", if any job has it.
void add_resource(Sheet& sheet, Column list, const std::string& key, const std::string& name) {
  Cells amounts;
  for (const Row& row : sheet.rows) {
    std::string& amount = amounts.emplace_back("0");
    for (const std::string_view item : split(row.cells[list], ",")) {
      // gres/gpu:a100=4 usually stands beside gres/gpu=4, which is then the sum over the types.
      const bool is_typed = item.starts_with(key + ":") && amount == "0";
      if (is_typed || item.starts_with(key + "=")) amount = item.substr(item.find('=') + 1);
    }
  }
  if (std::ranges::count(amounts, "0") == std::ssize(amounts)) return;
  sheet.names.push_back(name);
  for (std::size_t i = 0; i < amounts.size(); ++i) sheet.rows[i].cells.push_back(amounts[i]);
}

/// Without --noconvert, sacct prints 2048 as 2K and 1500 as 1.46K.
void expand_kibi(Sheet& sheet, Column column) {
  for (Row& row : sheet.rows) {
    std::string& cell = row.cells[column];
    const auto kibi = cell.ends_with('K') ? parse_real(cell.substr(0, cell.size() - 1)) : std::nullopt;
    if (!kibi) continue;
    if (*kibi * 4 != std::floor(*kibi * 4))
      sheet.refuse(row, column, "is rounded. Run sacct with --noconvert");
    cell = fmt::format("{}", *kibi * 1024);
  }
}

}  // namespace

void adapt_sacct(Sheet& sheet, TableHints& hints) {
  const auto job = first_found(sheet, {"JobID", "JobIDRaw"});
  const auto elapsed = first_found(sheet, {"ElapsedRaw", "Elapsed"});
  const auto state = sheet.find("State");
  const auto name = sheet.find("JobName");
  if (!elapsed || !(job || name)) {
    if (job && state && hints.value.empty() && sheet.find("ExitCode"))
      sheet.refuse(sheet.header_line,
                   "this has no times. Run sacct -P -o JobID,JobName,NNodes,AllocTRES,Elapsed,State");
    return;
  }
  sheet.is_known_format = true;
  const auto steps = std::erase_if(sheet.rows, [&](const Row& row) {
    return job ? row.cells[*job].find('.') != std::string::npos
               : row.cells[*name] == "batch" || row.cells[*name] == "extern";
  });
  if (steps > 0) sheet.notes.push_back(counted(static_cast<Index>(steps), "job step") + " left out");
  if (state) {
    for (Row& row : sheet.rows) {
      const std::string& cell = row.cells[*state];
      if (lower_case(cell) != "completed")
        row.failure = cell.empty() ? "no state" : cell.substr(0, cell.find_first_of(" +", 1));
    }
  } else {
    sheet.warnings.push_back(
        {WarningCode::no_job_state,
         "without sacct's column State, jobs that failed or timed out count as timings"});
  }
  if (const auto list = sheet.find("AllocTRES")) {
    if (!first_found(sheet, {"NNodes", "AllocNodes"})) add_resource(sheet, *list, "node", "nodes");
    if (!first_found(sheet, {"NCPUS", "AllocCPUS"})) add_resource(sheet, *list, "cpu", "cpus");
    add_resource(sheet, *list, "gres/gpu", "gpus");
  }
  for (const std::string_view count : {"NNodes", "AllocNodes", "NCPUS", "AllocCPUS", "NTasks"}) {
    if (const auto column = sheet.find(count)) expand_kibi(sheet, *column);
  }
  if (sheet.find("ElapsedRaw")) sheet.names[*elapsed] += " (s)";
  if (hints.value.empty()) hints.value = sheet.names[*elapsed];
}

}  // namespace scalelab::timings

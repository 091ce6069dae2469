#include "analysis/quoted.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "analysis/grouping.hpp"
#include "analysis/printed_claims.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "model/progress_unit.hpp"

namespace scalelab {
namespace {

using Rows = std::vector<const TimingRow*>;

std::optional<double> median_of(const Rows& rows, std::optional<double> TimingRow::*column) {
  std::vector<double> values;
  for (const TimingRow* row : rows) {
    if (row->*column) values.push_back(*(row->*column));
  }
  return values.empty() ? std::nullopt : std::optional(median(values));
}

Rows rows_with_values(Rows rows) {
  std::erase_if(rows, [](const TimingRow* row) { return !row->value; });
  return rows;
}

Status status_of_gap(const TimingRow& row) {
  const std::string reason = lower_case(row.gap_reason);
  if (reason.empty() || reason.starts_with("skipped") || reason.starts_with("pending"))
    return Status::skipped;
  return reason.starts_with("timeout") ? Status::timeout : Status::failed;
}

Point quoted_point(const TimingTable& table, const Curve& curve, const Rows& rows) {
  const Rows measured = rows_with_values(rows);
  const TimingRow& first = measured.empty() ? *rows[0] : *measured[0];
  Point point{.count = first.count.value_or(0), .size = first.size.value_or(0)};
  point.problem_key = shell_command({table.path, !curve.has_counts() ? "" : curve.name,
                                     std::to_string(curve.is_weak() ? point.count : point.size)});
  point.quoted_source = first.source;
  point.quoted_accuracy = first.accuracy;
  std::map<CountUnit, int> counts = first.other_counts;
  counts[curve.count_unit] = point.count;
  if (counts.contains(CountUnit::nodes)) point.nodes = counts[CountUnit::nodes];
  if (counts.contains(CountUnit::gpus)) point.gpus = counts[CountUnit::gpus];
  point.ranks = counts[CountUnit::ranks];
  point.cores = counts[curve.count_unit == CountUnit::threads ? CountUnit::threads : CountUnit::cores];
  point.failed_launches = static_cast<int>(std::ranges::count_if(
      rows, [](const TimingRow* row) { return status_of_gap(*row) != Status::skipped; }));

  const auto why_not = [](const TimingRow& row) {
    return fmt::format("{}{}", row.line > 0 ? fmt::format("line {}: ", row.line) : "",
                       row.gap_reason.empty() ? "no figure" : row.gap_reason);
  };
  if (measured.empty()) {
    point.status = status_of_gap(first);
    point.reason = why_not(first);
    return point;
  }
  if (measured.size() < rows.size()) {
    const TimingRow& lost = **std::ranges::find_if(rows, [](const TimingRow* row) { return !row->value; });
    warn_once(point.warnings, {WarningCode::lost_launches,
                               fmt::format("{} of {} rows gave no figure ({})", rows.size() - measured.size(),
                                           rows.size(), why_not(lost))});
    warn_of_few_survivors(
        point, std::ssize(measured),
        std::ranges::count(rows, Status::timeout, [](const TimingRow* row) { return status_of_gap(*row); }));
  }

  for (const TimingRow* row : measured) {
    for (const std::string& code : row->warning_codes)
      warn_once(point.warnings, warning_named(code, "as the table says"));
  }
  std::vector<double> values;
  for (const TimingRow* row : measured) values.push_back(row->value->value * table.seconds_per_unit);
  point.launches = point.samples = static_cast<int>(values.size());
  const bool is_weak = curve.is_weak();
  if (curve.is_rate()) {
    observe_rates(point, values, table.unit, curve.kind, is_weak);
  } else {
    point.seconds = point.observe(values, true);
    point.throughput = (is_weak ? std::max(point.count, 1) : 1) / *point.seconds;
  }
  if (const auto watts = median_of(measured, &TimingRow::watts)) point.power = Power{*watts, "as quoted"};
  point.price_per_hour = median_of(measured, &TimingRow::price);
  point.is_price_quoted = point.price_per_hour.has_value();
  return point;
}

std::optional<DeviceKind> device_of_rows(const TimingTable& table, const TimingRow& row) {
  if (row.device) return row.device;
  if (table.count_unit == CountUnit::gpus || row.other_counts.contains(CountUnit::gpus))
    return DeviceKind::gpu;
  return table.count_unit == CountUnit::cores || table.count_unit == CountUnit::threads
             ? std::optional(DeviceKind::cpu)
             : std::nullopt;
}

/// A weak table that is read as a strong one gives efficiencies near zero.
bool looks_weak(const TimingTable& table, const Curve& curve) {
  if ((curve.is_rate() && !counts_progress(curve.unit)) || !curve.has_counts()) return false;
  const std::string file_name = lower_case(Path(table.path).filename().string());
  if (file_name.find("weak") != std::string::npos) return true;
  const Point* first = curve.baseline();
  return first != nullptr && curve.points.back().count / 4 >= first->count &&
         std::ranges::none_of(
             curve.points, [&](const Point& point) { return point.throughput > 1.1 * *first->throughput; });
}

/// Work is taken to grow with the count, so sizes must at least lie on one power of it.
void warn_of_odd_sizes(std::vector<Point>& points) {
  const Point& first = points.front();
  const Point& last = points.back();
  if (points.size() < 3 || first.size == 0 || last.size == 0) return;
  const auto ratio = [](auto top, auto bottom) {
    return static_cast<double>(top) / static_cast<double>(bottom);
  };
  const double power = std::log(ratio(last.size, first.size)) / std::log(ratio(last.count, first.count));
  for (Point& point : points) {
    const double expected =
        static_cast<double>(first.size) * std::pow(ratio(point.count, first.count), power);
    if (point.size > 0 &&
        std::abs(std::log(static_cast<double>(point.size) / expected)) > 0.05 * std::abs(power) + 1e-9) {
      warn_once(point.warnings,
                {WarningCode::odd_size, fmt::format("the first and last rows suggest a size of {:.0f}; the "
                                                    "efficiency assumes that work grew with the count",
                                                    expected)});
    }
  }
}

/// What tells a curve's rows from others of the same series.
std::string name_of(const TimingRow& row, const Rows& all, bool is_weak) {
  std::set<std::string> problems;
  std::set<std::optional<DeviceKind>> devices;
  std::set<std::optional<Index>> sizes;
  for (const TimingRow* other : all) {
    if (other->series != row.series || other->scaling != row.scaling) continue;
    problems.insert(other->problem);
    devices.insert(other->device);
    if (other->problem == row.problem) sizes.insert(other->size);
  }
  std::string name = row.series;
  if (problems.size() > 1 && !row.problem.empty()) name += "/" + row.problem;
  if (devices.size() > 1 && row.device) name += "/" + to_string(row.device);
  if (sizes.size() > 1 && !is_weak && row.size) name += fmt::format("/size={}", *row.size);
  return name;
}

}  // namespace

std::vector<Curve> make_quoted_curves(const TimingTable& table, bool weak_by_default) {
  const auto grows = [&](const TimingRow& row) {
    return row.count && (!row.scaling ? weak_by_default : row.scaling == Scaling::weak);
  };
  const Rows all = pointers_to(table.rows);
  const std::vector<Rows> groups = group_by(all, [&](const TimingRow& row) {
    return shell_command({row.series, row.problem, to_string(row.device),
                          grows(row) ? "weak" : std::to_string(row.size.value_or(0))});
  });
  std::vector<Curve> curves;
  curves.reserve(groups.size());  // The claims point into them.
  std::map<std::pair<std::string, bool>, std::vector<QuotedPoint>> claims;
  for (const Rows& rows : groups) {
    const TimingRow& first = *rows[0];
    const bool is_weak = grows(first);
    Curve& curve =
        curves.emplace_back(Curve{.name = name_of(first, all, is_weak),
                                  .scaling = is_weak ? Scaling::weak : Scaling::strong,
                                  .device = device_of_rows(table, first),
                                  .count_unit = table.count_unit,
                                  .kind = table.kind,
                                  .unit = table.unit,
                                  .is_per_step = table.is_per_step,
                                  .named_problem = first.problem,
                                  .quoted = Quotation{table.path, table.reading, table.seconds_per_unit},
                                  .warnings = table.warnings});
    curve.series = curve.name;
    if (is_weak && table.kind == FigureKind::rate && !table.is_kind_given && counts_progress(table.unit)) {
      curve.kind = FigureKind::rate_per_unit;
      curve.quoted->reading += fmt::format(" Perfect weak scaling keeps {} constant.", table.unit);
    }
    if (first.size && curve.name.ends_with(fmt::format("/size={}", *first.size)))
      curve.swept.set("size", *first.size);

    std::map<int, Rows> by_count;
    for (const TimingRow* row : rows) by_count[row->count.value_or(0)].push_back(row);
    curve.points.reserve(by_count.size());
    for (const auto& entry : by_count) {
      Point& point = curve.points.emplace_back(quoted_point(table, curve, entry.second));
      if (point.throughput)
        claims[{table.count_unit == CountUnit::none ? first.problem : curve.name, is_weak}].push_back(
            {&point, rows_with_values(entry.second)});
    }
    if (is_weak) warn_of_odd_sizes(curve.points);
    if (!is_weak && !first.scaling &&
        (looks_weak(table, curve) || (curve.swept.has("size") && by_count.size() == 1 && first.count)))
      curve.warnings.push_back({WarningCode::looks_weak,
                                "read as strong scaling; if the problem grew with the count, give --weak"});
  }
  for (const auto& entry : claims) check_printed_claims(entry.second, entry.first.second);
  return curves;
}

}  // namespace scalelab

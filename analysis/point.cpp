#include "analysis/point.hpp"

#include <fmt/format.h>

#include "analysis/units.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace scalelab {
namespace {

double seconds_per_step(const Record& record) {
  return median(record.seconds) / static_cast<double>(record.steps);
}

Point blank_point(const Record& record) {
  Point point{
      .ranks = record.ranks,
      .threads = record.threads,
      .cores = narrow<int>(Index{record.ranks} * record.threads),
      .gpus = record.gpus,
      .nodes = record.nodes,
      .size = record.size,
      .title = record.title.empty() && !record.program ? "size " + with_commas(record.size) : record.title,
      .problem_key = problem_key(record),
      .command = record.study_case ? record.study_case->command : record.provenance.command,
      .settings = record.study_case ? record.study_case->best_of : Options{},
      .place = surveyed_place(record)};
  const CountUnit unit = count_unit(record);
  point.count = point.cores;
  const int ranks_per_gpu = record.program ? record.program->ranks_per_gpu.value_or(1) : 1;
  if (unit == CountUnit::gpus)
    point.count = record.gpus > 0 ? *record.gpus : static_cast<int>(ceil_div(record.ranks, ranks_per_gpu));
  if (unit == CountUnit::nodes) point.count = *record.study_case->nodes;
  // Hardware threads fill a node only at twice its cores. No node that has a GPU has a single core.
  point.is_part_of_a_node = point.cores < record.hardware.cores_per_node.value_or(2) * (record.smt ? 2 : 1);
  return point;
}

void add_program_rate(Point& point, const std::vector<const Record*>& launches) {
  std::vector<double> rates;
  for (const Record* launch : launches) {
    if (launch->rate) rates.push_back(launch->rate->value);
  }
  const Record& first = *launches[0];
  observe_rates(point, rates, first.rate->unit, first.program->kind,
                first.study_case && first.study_case->scaling == Scaling::weak);
}

/// Only launches that counted the same parts can be put together.
std::optional<Power> summarise_power(const std::vector<const Record*>& launches, double seconds) {
  std::optional<Power> power;
  std::vector<double> watts;
  std::vector<double> times;
  for (const Record* launch : launches) {
    if (!launch->energy) continue;
    std::vector<std::string> parts;
    double sum = 0;
    for (const auto& [part, value] : launch->energy->watts) {
      parts.push_back(part);
      sum += value;
    }
    if (!(sum > 0 && launch->energy->seconds_per_step > 0)) continue;
    if (!power) power = Power{.parts = join(parts, " + ")};
    if (power->parts != join(parts, " + ")) continue;
    watts.push_back(sum);
    times.push_back(launch->energy->seconds_per_step);
  }
  return power ? std::optional(Power{median(watts), power->parts, median(times) / seconds}) : std::nullopt;
}

void add_times(Point& point, const std::vector<const Record*>& launches) {
  std::vector<double> medians;
  std::vector<double> with_transfers;
  for (const Record* launch : launches) {
    medians.push_back(seconds_per_step(*launch));
    point.samples += static_cast<int>(launch->seconds.size());
    const TransferTimes& transfers = launch->transfers;
    if (transfers.upload_seconds && transfers.download_seconds) {
      with_transfers.push_back(medians.back() + (*transfers.upload_seconds + *transfers.download_seconds) /
                                                    static_cast<double>(launch->steps));
    }
    if (launch->check && launch->check->error)
      point.error = std::max(point.error.value_or(0), *launch->check->error);
    for (const Warning& warning : launch->warnings) warn_once(point.warnings, warning);
  }
  point.launches = static_cast<int>(launches.size());
  const Record& first = *launches[0];
  if (first.program && first.rate) return add_program_rate(point, launches);
  std::vector<double> samples = first.seconds;
  for (double& sample : samples) sample /= static_cast<double>(first.steps);
  point.seconds = point.observe(launches.size() > 1 ? medians : samples, launches.size() > 1);
  point.activity = summarise_activity(launches);
  point.cost = first.cost;
  if (first.details.contains("kernel")) point.kernel = first.details.at("kernel");
  point.power = summarise_power(launches, *point.seconds);
  point.throughput = first.work.value_or(1) / *point.seconds;

  const auto at_time = [&](const Rate& rate, double seconds) {
    return Rate{rate.value * medians[0] / seconds, rate.unit};
  };
  if (first.rate) point.rate = at_time(*first.rate, *point.seconds);
  if (first.rate && !with_transfers.empty())
    point.rate_with_transfers = at_time(*first.rate, median(with_transfers)).value;
  for (const Rate& rate : first.other_rates) point.other_rates.push_back(at_time(rate, *point.seconds));
}

}  // namespace

double Point::observe(std::vector<double> values, bool are_launches) {
  observations = std::move(values);
  spread = spread_of(observations, are_launches);
  // The range of a few samples would pass for precision, and says nothing of the next launch.
  if (spread && spread->is_range && !are_launches) spread.reset();
  return median(observations);
}

Spread Point::as_throughput(const Spread& of_own_figure) const {
  const Spread relative = of_own_figure.scaled(1 / *own_figure());
  return (is_rate_only ? relative : relative.inverted()).scaled(*throughput);
}

std::optional<double> Point::whole_rate_in(const std::string& unit) const {
  if (!rate) return std::nullopt;
  if (const auto factor = rate_conversion(rate->unit, unit)) return rate->value * rate_shares * *factor;
  for (const Rate& other : other_rates) {
    if (const auto factor = rate_conversion(other.unit, unit)) return other.value * *factor;
  }
  return std::nullopt;
}

std::optional<double> Point::rate_per_watt() const {
  if (!rate || !power) return std::nullopt;
  return rate->value * rate_shares / power->slowdown / power->watts;
}

std::optional<double> Point::rate_per_price() const {
  return rate && price_per_hour > 0 ? std::optional(rate->value * rate_shares / *price_per_hour)
                                    : std::nullopt;
}

void observe_rates(Point& point, std::vector<double> rates, const std::string& unit, FigureKind kind,
                   bool is_weak) {
  point.is_rate_only = true;
  point.rate = {point.observe(std::move(rates), true), unit};
  const int shares = kind == FigureKind::rate_per_unit ? std::max(point.count, 1) : 1;
  point.throughput = point.rate->value * shares;
  // The ns/day of a weak curve stays constant too, but is the whole run's.
  if (!is_weak || without_resource(unit) != unit) point.rate_shares = shares;
}

std::optional<double> times_faster(const Point& point, const Point& other) {
  for (const Point* giver : {&other, &point}) {
    const auto mine = giver->rate ? point.whole_rate_in(giver->rate->unit) : std::nullopt;
    const auto theirs = giver->rate ? other.whole_rate_in(giver->rate->unit) : std::nullopt;
    if (mine && theirs) return *mine / *theirs;
  }
  return point.seconds && other.seconds ? std::optional(*other.seconds / *point.seconds) : std::nullopt;
}

std::string problem_key(const Record& record) {
  std::vector<std::string> words = record.parameters.to_arguments();
  words.insert(words.end(), {record.workload, std::to_string(record.size), record.precision});
  for (const InputFile& input : record.inputs) words.push_back(input.digest);
  // Only its user knows what a program solves: without a `problem` key it stands alone.
  if (record.program && record.study_case) return curve_identity(*record.study_case) + record.title;
  return shell_command(words);
}

std::string surveyed_place(const Record& record) {
  if (!record.study_case || !record.study_case->slot) return "";
  const Slot& slot = *record.study_case->slot;
  if (record.per_rank.empty())
    return fmt::format("node {} of the allocation{}", slot.node,
                       slot.gpu ? fmt::format(", GPU {}", *slot.gpu) : "");
  const RankPlacement& placement = record.per_rank[0].placement;
  if (!slot.gpu) return placement.host;
  return fmt::format(
      "{}, {}", placement.host,
      placement.gpu_uuid.starts_with("GPU") ? placement.gpu_uuid : fmt::format("GPU {}", *slot.gpu));
}

CountUnit count_unit(const Record& record) {
  if (record.study_case && record.study_case->nodes) return CountUnit::nodes;
  if (record.device == DeviceKind::gpu) return CountUnit::gpus;
  return record.smt ? CountUnit::threads : CountUnit::cores;
}

bool has_valid_time(const Record* launch) {
  return launch->status == Status::ok && (!launch->check || launch->check->passed);
}

void warn_of_few_survivors(Point& point, Index survivors, Index timeouts) {
  if (point.failed_launches <= survivors && timeouts < survivors) return;
  warn_once(point.warnings, {WarningCode::few_survivors,
                             fmt::format("only {} of {} launches gave a time, and they may be the fastest",
                                         survivors, survivors + point.failed_launches)});
}

Point summarise_launches(const std::vector<const Record*>& launches, const LaunchFaults& faults) {
  std::vector<const Record*> valid;
  // One wrong answer puts the others in doubt.
  const auto is_wrong = [](const Record* launch) { return launch->check && !launch->check->passed; };
  const auto wrong = std::ranges::find_if(launches, is_wrong);
  if (wrong == launches.end()) std::ranges::copy_if(launches, std::back_inserter(valid), has_valid_time);
  if (valid.empty()) {
    // A launch that was tried says more than one that is still to come.
    const Record& last =
        wrong != launches.end()
            ? **wrong
            : *std::ranges::min(launches, {}, [](const Record* launch) { return launch->status; });
    Point point = blank_point(last);
    point.status = last.status == Status::ok ? Status::failed : last.status;
    point.reason =
        last.reason.empty() && last.check && !last.check->passed ? "the answer is wrong" : last.reason;
    return point;
  }

  std::vector<const Record*> used = valid;
  std::erase_if(used, [&](const Record* launch) { return faults.contains(launch); });
  if (used.empty()) used = valid;
  const Record& first = *used[0];
  Point point = blank_point(first);
  add_times(point, used);
  if (faults.contains(&first)) warn_once(point.warnings, faults.at(&first));
  if (const auto& info = first.study_case; info && used.size() == 1 && !info->confirms) {
    point.unconfirmed_case = info->id;
    point.predates_confirming = info->site.empty();
  }
  if (!first.program) point.build = first.provenance.commit + first.provenance.executable;
  point.accuracy = first.results;
  std::erase_if(point.accuracy,
                [](const auto& result) { return result.first.find("error") == std::string::npos; });
  if (first.device == DeviceKind::gpu && !first.program && first.gpus > 0 && first.gpus < first.ranks) {
    warn_once(point.warnings, {WarningCode::shared_gpu,
                               fmt::format("{} ranks ran on {}", first.ranks, counted(*first.gpus, "GPU"))});
  }
  point.failed_launches = static_cast<int>(std::ranges::count_if(launches, [](const Record* launch) {
    return launch->status == Status::failed || launch->status == Status::timeout;
  }));
  if (valid.size() < launches.size()) {
    const Record& lost = **std::ranges::find_if_not(launches, has_valid_time);
    warn_once(point.warnings,
              {WarningCode::lost_launches,
               fmt::format("{} of {} launches gave no time: {}", launches.size() - valid.size(),
                           launches.size(), lost.reason.empty() ? to_string(lost.status) : lost.reason)});
  }
  if (used.size() < valid.size()) {
    const Record* faulty =
        *std::ranges::find_if(valid, [&](const Record* launch) { return faults.contains(launch); });
    warn_once(point.warnings, {WarningCode::lost_launches,
                               fmt::format("{} of {} launches are left out ({})", valid.size() - used.size(),
                                           launches.size(), faults.at(faulty).text())});
  }
  warn_of_few_survivors(point, std::ssize(valid),
                        std::ranges::count(launches, Status::timeout, &Record::status));
  return point;
}

}  // namespace scalelab

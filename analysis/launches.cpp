#include "analysis/launches.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/program_point.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace scalelab {
namespace {

using JudgedLaunches = std::vector<const JudgedLaunch*>;

/// The part of a point that even a launch which failed can tell.
Point point_without_figure(const Record& record) {
  const CaseInfo info = record.study_case.value_or(CaseInfo{.command = record.provenance.command});
  const int cores = narrow<int>(Index{record.ranks} * record.threads);
  const int ranks_per_gpu = record.program ? record.program->ranks_per_gpu.value_or(1) : 1;
  const int gpus = record.gpus > 0 ? *record.gpus : static_cast<int>(ceil_div(record.ranks, ranks_per_gpu));
  // Hardware threads fill a node only at twice its cores. No node that has a GPU has a single core.
  const int full_node = record.hardware.cores_per_node.value_or(2) * (record.smt ? 2 : 1);
  const bool lacks_title = record.title.empty() && !record.program;
  return {.origin = record.rehearsal ? Origin::rehearsed : Origin::measured,
          .count = info.nodes.value_or(record.device == DeviceKind::gpu ? gpus : cores),
          .resources = {record.ranks, record.threads, cores, cores < full_node, record.gpus, record.nodes,
                        surveyed_place(record)},
          .problem = {record.size, lacks_title ? "size " + with_commas(record.size) : record.title,
                      problem_key(record)},
          .launches = {.command = info.command,
                       .program_words = record.program ? record.program->command : std::vector<std::string>{},
                       .settings = info.best_of},
          .expected = info.expect};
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
    // A program's power is that of the very launch which gave its figure.
    const double step_seconds = launch->program ? seconds : launch->energy->seconds_per_step;
    if (!(sum > 0 && step_seconds > 0)) continue;
    if (!power) power = Power{.parts = join(parts, " + ")};
    if (power->parts != join(parts, " + ")) continue;
    watts.push_back(sum);
    times.push_back(step_seconds);
  }
  return power ? std::optional(Power{median(watts), power->parts, median(times) / seconds}) : std::nullopt;
}

Figure figure_of_launches(const JudgedLaunches& launches, const CurveInfo& curve, int count) {
  const Record& first = *launches[0]->record;
  std::vector<double> rates;
  std::vector<double> medians;
  std::vector<double> with_transfers;
  for (const JudgedLaunch* judged : launches) {
    const Record* launch = judged->record;
    const double steps = static_cast<double>(launch->steps) / judged->correction;
    const TransferTimes& transfers = launch->transfers;
    medians.push_back(median(launch->seconds) / steps);
    if (launch->rate) rates.push_back(launch->rate->value / judged->correction);
    if (transfers.upload_seconds && transfers.download_seconds)
      with_transfers.push_back(medians.back() +
                               (*transfers.upload_seconds + *transfers.download_seconds) / steps);
  }
  if (first.program && first.rate)
    return figure_of_rates(rates, Unit(first.rate->unit, FigureKind::rate), curve.kind, count, curve.scaling);

  std::vector<double> samples = first.seconds;
  for (double& sample : samples) sample /= static_cast<double>(first.steps) / launches[0]->correction;
  Figure figure = figure_of_times(launches.size() > 1 ? medians : samples, launches.size() > 1,
                                  work_behind(curve.unit, count, first.work.value_or(1)), curve.unit);
  if (const auto& range = first.rehearsed; range && first.rehearsal) {
    // Samples that are too few for an interval still have a spread.
    const auto [shortest, longest] = std::ranges::minmax(launches.size() > 1 ? medians : samples);
    const Spread sampled = figure.spread.value_or(Spread{shortest, longest});
    const auto widened = [&](double low, double high) {
      return Spread{.low = sampled.low * low,
                    .high = sampled.high * high,
                    .is_range = true,
                    .origin = Origin::rehearsed};
    };
    figure.spread = widened(range->low, range->high);
    figure.spread_in_curve = widened(range->ratio_low, range->ratio_high);
  }
  const auto at_time = [&](const Rate& rate, double seconds) {
    return Quantity{rate.value * medians[0] / seconds, Unit(rate.unit, FigureKind::rate)};
  };
  if (first.rate) figure.rate = at_time(*first.rate, *figure.seconds);
  if (first.rate && !with_transfers.empty())
    figure.rate_with_transfers = at_time(*first.rate, median(with_transfers)).value;
  for (const Rate& rate : first.other_rates) figure.other_rates.push_back(at_time(rate, *figure.seconds));
  return figure;
}

/// All of these launches gave a time.
Point measured_point(const JudgedLaunches& used, const CurveInfo& curve) {
  const Record& first = *used[0]->record;
  Point point = point_without_figure(first);
  std::vector<const Record*> records;
  for (const JudgedLaunch* launch : used) {
    const Record& record = *records.emplace_back(launch->record);
    point.launches.samples += static_cast<int>(record.seconds.size());
    if (record.check) point.accuracy.error = std::max(point.accuracy.error, record.check->error);
    if (launch->agreement)
      point.accuracy.error = std::max(point.accuracy.error.value_or(0), launch->agreement->error);
    for (const Warning& warning : record.warnings) warn_once(point.warnings, warning);
  }
  if (used[0]->fault) warn_once(point.warnings, *used[0]->fault);
  if (first.device == DeviceKind::gpu && !first.program && first.gpus > 0 && first.gpus < first.ranks) {
    warn_once(point.warnings, {WarningCode::shared_gpu,
                               fmt::format("{} ranks ran on {}", first.ranks, counted(*first.gpus, "GPU"))});
  }

  point.figure = figure_of_launches(used, curve, point.count);
  point.activity = summarise_activity(records);
  point.power = summarise_power(records, point.seconds().value_or(1));
  if (point.seconds()) point.cost = first.cost;
  for (const auto& result : first.results) {
    if (result.first.find("error") != std::string::npos) point.accuracy.method_errors.insert(result);
  }
  point.launches.used = static_cast<int>(used.size());
  if (!first.program) point.launches.build = first.provenance.commit + first.provenance.executable;
  if (first.details.contains("kernel")) point.launches.kernel = first.details.at("kernel");
  if (const auto& info = first.study_case; info && used.size() == 1 && !info->confirms) {
    point.launches.unconfirmed_case = info->id;
    point.launches.predates_confirming = info->site.empty();
  }
  return first.program ? with_program_parts(std::move(point), used, curve) : point;
}

Point gap(const Record& record, Status status, std::string reason) {
  Point point = point_without_figure(record);
  point.status = status;
  point.reason = std::move(reason);
  if (record.study_case && (status == Status::failed || status == Status::timeout))
    point.launches.failed_case = record.study_case->id;
  return point;
}

}  // namespace

std::optional<std::string> JudgedLaunch::wrong_answer() const {
  if (record->check && !record->check->passed)
    return record->reason.empty() ? "the answer is wrong" : record->reason;
  return agreement ? agreement->objection : std::nullopt;
}

std::optional<Warning> judge_survivors(Index survivors, Index failures, Index timeouts) {
  if (failures <= survivors && timeouts < survivors) return std::nullopt;
  return Warning{WarningCode::few_survivors,
                 fmt::format("only {} of {} launches gave a time, and they may be the fastest", survivors,
                             survivors + failures)};
}

Point point_of_launches(const JudgedLaunches& launches, const CurveInfo& curve) {
  JudgedLaunches valid;
  JudgedLaunches sound;
  for (const JudgedLaunch* launch : launches) {
    // One wrong answer puts the others in doubt.
    if (const auto wrong = launch->wrong_answer()) return gap(*launch->record, Status::failed, *wrong);
    if (launch->has_valid_time()) valid.push_back(launch);
    if (launch->has_valid_time() && !launch->fault) sound.push_back(launch);
  }
  const auto status_of = [](const JudgedLaunch* launch) { return launch->record->status; };
  if (valid.empty()) {
    // A launch that was tried says more than one that is still to come.
    const Record& tried = *std::ranges::min(launches, {}, status_of)->record;
    return gap(tried, tried.status, tried.reason);
  }

  Point point = measured_point(sound.empty() ? valid : sound, curve);
  if (valid.size() < launches.size()) {
    const Record& lost = *(*std::ranges::find_if_not(launches, &JudgedLaunch::has_valid_time))->record;
    warn_once(point.warnings,
              {WarningCode::lost_launches,
               fmt::format("{} of {} launches gave no time: {}", launches.size() - valid.size(),
                           launches.size(), lost.reason.empty() ? to_string(lost.status) : lost.reason)});
  }
  if (!sound.empty() && sound.size() < valid.size()) {
    const JudgedLaunch* faulty = *std::ranges::mismatch(valid, sound).in1;
    warn_once(point.warnings,
              {WarningCode::lost_launches,
               fmt::format("{} of {} launches are left out ({}: {})", valid.size() - sound.size(),
                           launches.size(), faulty->fault->name(), faulty->fault->finding())});
  }
  const Index timeouts = std::ranges::count(launches, Status::timeout, status_of);
  point.launches.failed =
      static_cast<int>(timeouts + std::ranges::count(launches, Status::failed, status_of));
  if (const auto few = judge_survivors(std::ssize(valid), point.launches.failed, timeouts))
    warn_once(point.warnings, *few);
  return point;
}

std::string problem_key(const Request& request) {
  std::vector<std::string> words = request.parameters.to_arguments();
  words.insert(words.end(), {request.workload, std::to_string(request.size), request.precision});
  for (const InputFile& input : request.inputs) words.push_back(input.digest);
  // Only its user knows what a program solves: without a `problem` key it stands alone.
  if (request.program && request.study_case) return curve_identity(*request.study_case) + request.title;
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

CountUnit count_unit(const Request& request) {
  if (request.study_case && request.study_case->nodes) return CountUnit::nodes;
  if (request.device == DeviceKind::gpu) return CountUnit::gpus;
  return request.smt ? CountUnit::threads : CountUnit::cores;
}

}  // namespace scalelab

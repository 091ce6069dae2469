#include "analysis/point.hpp"

#include <fmt/format.h>

#include "core/statistics.hpp"
#include "core/text.hpp"

namespace scalelab {
namespace {

bool has_valid_time(const Record* record) {
  return record->status == Status::ok && (!record->check || record->check->passed);
}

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
      .settings = record.study_case ? record.study_case->best_of : Options{},
      .place = surveyed_place(record)};
  const std::string unit = count_unit(record);
  point.count = point.cores;
  const int ranks_per_gpu = record.program ? record.program->ranks_per_gpu.value_or(1) : 1;
  if (unit == "gpus")
    point.count = record.gpus > 0 ? *record.gpus : static_cast<int>(ceil_div(record.ranks, ranks_per_gpu));
  if (unit == "nodes") point.count = *record.study_case->nodes;
  // Hardware threads fill a node only at twice its cores. No node that has a GPU has a single core.
  point.is_part_of_a_node = point.cores < record.hardware.cores_per_node.value_or(2) * (record.smt ? 2 : 1);
  return point;
}

void add_program_rate(Point& point, const std::vector<const Record*>& launches) {
  std::vector<double> rates;
  for (const Record* launch : launches) {
    if (launch->rate) rates.push_back(launch->rate->value);
  }
  point.is_rate_only = true;
  point.rate = {median(rates), launches[0]->rate->unit};
  point.throughput = point.rate->value * (launches[0]->program->kind == "rate-per-unit" ? point.count : 1);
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
    for (const Warning& warning : launch->warnings) point.warn_once(warning);
  }
  point.launches = static_cast<int>(launches.size());
  const Record& first = *launches[0];
  if (first.program && first.rate) return add_program_rate(point, launches);
  point.seconds = median(medians);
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

bool Point::is_comparable() const {
  return throughput && std::ranges::none_of(warnings, [](const Warning& warning) {
           return warning.code == "oversubscribed" || warning.code == "shared-gpu";
         });
}

void Point::warn_once(const Warning& warning) {
  if (std::ranges::count(warnings, warning.code, &Warning::code) == 0) warnings.push_back(warning);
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

std::string count_unit(const Record& record) {
  if (record.study_case && record.study_case->nodes) return "nodes";
  if (record.device == "gpu") return "gpus";
  return record.smt ? "threads" : "cores";
}

Point summarise_launches(const std::vector<const Record*>& launches) {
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

  const Record& first = *valid[0];
  Point point = blank_point(first);
  add_times(point, valid);
  point.accuracy = first.results;
  std::erase_if(point.accuracy,
                [](const auto& result) { return result.first.find("error") == std::string::npos; });
  if (first.device == "gpu" && !first.program && first.gpus > 0 && first.gpus < first.ranks) {
    point.warn_once(
        {"shared-gpu", fmt::format("{} ranks ran on {}", first.ranks, counted(*first.gpus, "GPU"))});
  }
  if (valid.size() < launches.size()) {
    const Record& lost = **std::ranges::find_if_not(launches, has_valid_time);
    point.warn_once(
        {"lost-launches",
         fmt::format("{} of {} launches gave no time: {}", launches.size() - valid.size(), launches.size(),
                     lost.reason.empty() ? to_string(lost.status) : lost.reason)});
  }
  return point;
}

}  // namespace scalelab

#include "app/workload_forecast.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <set>

#include "app/catalogue.hpp"
#include "core/error.hpp"
#include "core/run_options.hpp"
#include "core/text.hpp"

namespace scalelab {
namespace {

/// Assumed: the shares of its datasheet's figures that a CPU's node reaches, in a matrix product and in
/// reading.
constexpr double reached_cpu_peak = 0.85;
constexpr double reached_cpu_bandwidth = 0.75;

bool is_measured(const Processor& processor) { return processor.capacities.back().source == "measured"; }

const Processor* probe_of(const Evidence& runs, const std::string& source, const std::string& model,
                          DeviceKind device) {
  const auto found = runs.study_files.find(source);
  if (found == runs.study_files.end()) return nullptr;
  for (const Machine& machine : found->second.machines) {
    const std::optional<Processor>& processor = processor_of(machine, device);
    if (processor && processor->model == model) return &*processor;
  }
  return nullptr;
}

/// What a datasheet would say of a probed CPU: a whole node's figures, and main memory's alone.
Processor as_datasheet(Processor probed) {
  probed.capacities.erase(probed.capacities.begin(), probed.capacities.end() - 1);
  for (const auto& [units, rate] : probed.capacities[0].blas)
    probed.capacities[0].peaks[units] = rate / reached_cpu_peak;
  std::vector<Bandwidth>& levels = probed.capacities[0].bandwidth;
  if (levels.empty()) return probed;
  levels = {{.read = std::max(levels.back().read, levels.back().copy).value_or(0) / reached_cpu_bandwidth}};
  return probed;
}

/// The figures of the machine that ran `step`, of the same kind as the target's: a share of a measured peak
/// is no share of a datasheet's.
std::optional<Processor> reference_for(const MeasuredStep& step, const Processor& target,
                                       const Processor* probe) {
  if (is_measured(target) && probe != nullptr) return *probe;
  if (step.model == target.model) return target;
  if (is_measured(target)) return std::nullopt;
  if (const Processor* datasheet = datasheet_of(step.model, step.shape.device)) return *datasheet;
  const bool fills_node =
      probe != nullptr && step.shape.ranks_per_node() * step.shape.threads == probe->per_node;
  if (fills_node && step.shape.device == DeviceKind::cpu) return as_datasheet(*probe);
  return std::nullopt;
}

/// Some runs as samples for one target, and what to tell the user of them.
struct SampleSet {
  std::vector<KernelSample> samples;
  std::set<std::string> models;
  std::set<std::string> unusable_models;
  std::string other_options;
  int slowed = 0;
};

SampleSet sample_set(const Workload& workload, const Problem& problem, const Processor& target,
                     std::vector<MeasuredStep> steps, const Evidence& runs) {
  const auto reference = [&](const MeasuredStep& step) {
    return reference_for(step, target, probe_of(runs, step.source, step.model, step.shape.device));
  };
  SampleSet set;
  std::erase_if(steps, [&](const MeasuredStep& step) {
    if (step.shape.device != device_of(problem.options)) return true;
    if (reference(step)) return false;
    set.unusable_models.insert(step.model);
    return true;
  });
  steps = steps_most_like(workload, problem, std::move(steps));
  // Runs on the very model need no carrying over.
  if (std::ranges::count(steps, target.model, &MeasuredStep::model) > 0)
    std::erase_if(steps, [&](const MeasuredStep& step) { return step.model != target.model; });
  for (const MeasuredStep& step : steps) {
    const std::optional<KernelSample> sample = kernel_sample(workload, step, *reference(step));
    if (!sample) continue;
    set.samples.push_back(*sample);
    set.models.insert(step.model);
    if (step.was_throttled) ++set.slowed;
    set.other_options = differing_options(workload, problem, step.problem);
  }
  return set;
}

std::string listed_models(const std::set<std::string>& models) {
  return join({models.begin(), models.end()}, " and ");
}

Calibration calibrate(Forecast& forecast, const Workload& workload, const Problem& problem,
                      const Evidence& runs) {
  std::vector<MeasuredStep> own_steps;
  for (const SourcedRecord& sourced : runs.records) {
    if (auto step = measured_step(workload, sourced.record))
      own_steps.emplace_back(std::move(*step)).source = sourced.source;
  }
  const SampleSet own = sample_set(workload, problem, forecast.processor, own_steps, runs);
  // How one CPU runs small pieces says little of another, whose caches differ.
  const bool needs_shipped = own.samples.empty() || forecast.device == DeviceKind::gpu;
  const SampleSet shipped = needs_shipped
                                ? sample_set(workload, problem, forecast.processor, shipped_steps(workload),
                                             {.study_files = {{"", {.machines = {shipped_probe()}}}}})
                                : SampleSet{};

  std::vector<std::string>& notes = forecast.notes;
  const SampleSet& used = own.samples.empty() ? shipped : own;
  if (!own.samples.empty()) {
    notes.push_back(fmt::format(
        "Kernel efficiency: from your {} on {}{}", counted(std::ssize(own.samples), "run"),
        listed_models(own.models),
        shipped.samples.empty() ? "" : "; beyond their sizes it goes on as the catalogue's does"));
  } else if (!shipped.samples.empty()) {
    notes.push_back(
        fmt::format("Kernel efficiency: from the catalogue's runs on {}", listed_models(shipped.models)));
  } else {
    notes.emplace_back(
        "Kernel efficiency: none is known, so the times are ideal ones; give runs with --from");
  }
  if (own.slowed > 0)
    notes.push_back(fmt::format("A throttled GPU slowed {} of those runs, and so these times", own.slowed));
  if (!used.other_options.empty())
    notes.push_back(
        fmt::format("Those runs had {}, and efficiency can depend much on that", used.other_options));
  if (own.samples.empty() && !own.unusable_models.empty()) {
    notes.push_back(
        fmt::format("Your runs on {} were not used: the machine file must name that model, or the folder "
                    "have a probe and the "
                    "machine be one",
                    listed_models(own.unusable_models)));
  } else if (own.samples.empty() && !runs.records.empty()) {
    notes.emplace_back("None of your records is a valid run of this workload, device and precision");
  }
  return {own.samples, shipped.samples};
}

/// A node of one GPU shows nothing of how such GPUs are joined.
void borrow_links(Forecast& forecast) {
  Processor& processor = forecast.processor;
  const Processor* listed = datasheet_of(processor.model, forecast.device);
  if (listed == nullptr) return;
  std::vector<std::string> borrowed;
  if (processor.inside_node.empty()) {
    processor.inside_node = listed->inside_node;
    if (processor.per_node == 1) processor.per_node = listed->per_node;
    borrowed.emplace_back("inside a node");
  }
  if (processor.between_nodes.empty()) {
    processor.between_nodes = listed->between_nodes;
    borrowed.emplace_back("between nodes");
  }
  if (!borrowed.empty())
    forecast.notes.push_back(
        fmt::format("Links {} are the catalogue's for this model", join(borrowed, " and ")));
}

/// The first valid record of a point.
const SourcedRecord* record_behind(const Curve& curve, const Point& point, const Evidence& runs) {
  const auto found = std::ranges::find_if(runs.records, [&](const SourcedRecord& sourced) {
    const Record& record = sourced.record;
    return record.status == Status::ok && sourced.source == curve.source && record.device == curve.device &&
           record.transport == curve.transport && record.ranks == point.ranks &&
           record.threads == point.threads && problem_key(record) == point.problem_key;
  });
  return found == runs.records.end() ? nullptr : &*found;
}

/// A predicted point as a multiple of the measured one that `anchor` predicts.
FittedPoint relative_point(int count, const ForecastPoint& point, const ForecastPoint& anchor,
                           const Point& measured, const Point& baseline) {
  const Estimate seconds = point.practical_seconds->times(*measured.seconds / *anchor.seconds());
  const Estimate per_second{1 / seconds.value, 1 / seconds.high, 1 / seconds.low};
  const Estimate gain = per_second.times(point.planned.work / *baseline.throughput);
  return {count, seconds, per_second.times(point.planned.rate_at_one_second.value),
          gain.times(*baseline.speedup), gain.times(*baseline.efficiency * baseline.count / count)};
}

}  // namespace

Forecast blank_forecast(const Machine& machine, DeviceKind device) {
  const std::optional<Processor>& processor = processor_of(machine, device);
  if (!processor) {
    throw InputError(fmt::format("the machine {} has no [{}] table; leave --device out", machine.name,
                                 device_name(device)));
  }
  Forecast forecast{.machine = machine.name, .processor = *processor, .device = device};
  borrow_links(forecast);
  return forecast;
}

void forecast_workload(Forecast& forecast, const Workload& workload, const Problem& problem,
                       const std::vector<int>& ranks, std::optional<WeakRule> weak, const Evidence& runs) {
  const Options& options = problem.options;
  forecast.workload = workload.info().name;
  forecast.precision = options.text("precision");
  forecast.is_weak = weak.has_value();
  forecast.steps = options.integer("steps");
  const int threads = narrow<int>(options.find<Index>("threads").value_or(1));
  std::vector<RunShape> shapes;
  shapes.reserve(ranks.size());
  for (const int count : ranks)
    shapes.push_back(fill_nodes(forecast.processor, forecast.device, count, threads, transport_of(options)));
  const std::vector<ForecastCase> cases = workload_cases(workload, problem, shapes, weak);
  add_forecast_points(forecast, cases, calibrate(forecast, workload, problem, runs));
  if (cases.front().cost.is_estimate)
    forecast.notes.emplace_back(
        "This workload's cost depends on its data, and is an estimate for the generated input");
}

std::vector<FittedPoint> forecast_curve(const Curve& curve, const std::vector<int>& counts,
                                        const Registry& registry, const Evidence& runs) {
  const Point* baseline = curve.baseline();
  if (baseline == nullptr || !registry.contains(curve.workload)) return {};
  const Workload& workload = registry.find(curve.workload);
  const Point& last =
      *std::find_if(curve.points.rbegin(), curve.points.rend(), std::mem_fn(&Point::is_comparable));
  const SourcedRecord* sourced = record_behind(curve, last, runs);
  std::optional<MeasuredStep> step =
      sourced != nullptr ? measured_step(workload, sourced->record) : std::nullopt;
  // A curve of threads in one rank is not one of ranks.
  if (!step || last.threads != baseline->threads) return {};
  const DeviceKind device = step->shape.device;
  const Processor* processor = probe_of(runs, sourced->source, step->model, device);
  if (processor == nullptr) processor = datasheet_of(step->model, device);
  if (processor == nullptr || (device == DeviceKind::cpu && last.threads > processor->per_node)) return {};

  Machine machine;
  (device == DeviceKind::gpu ? machine.gpu : machine.cpu) = *processor;
  step->problem.options.set("threads", Index{last.threads});
  step->problem.options.set("transport", step->shape.transport);
  std::optional<WeakRule> weak;
  if (curve.is_weak()) {
    const double work_growth =
        *last.seconds * *last.throughput / (*baseline->seconds * *baseline->throughput);
    weak = work_growth > 1.15 * last.count / baseline->count ? WeakRule::memory : WeakRule::work;
  }
  std::vector<int> wanted;
  std::vector<int> ranks{last.ranks};
  for (const int count : counts) {
    if (Index{count} * last.ranks % last.count != 0) continue;
    wanted.push_back(count);
    ranks.push_back(narrow<int>(Index{count} * last.ranks / last.count));
  }
  Forecast forecast = blank_forecast(machine, device);
  forecast_workload(forecast, workload, step->problem, ranks, weak, runs);

  std::vector<FittedPoint> points;
  const ForecastPoint& anchor = forecast.points.front();
  for (std::size_t i = 0; i < wanted.size() && anchor.practical_seconds; ++i) {
    const ForecastPoint& point = forecast.points[i + 1];
    if (point.practical_seconds && point.can_run())
      points.push_back(relative_point(wanted[i], point, anchor, last, *baseline));
  }
  return points;
}

}  // namespace scalelab

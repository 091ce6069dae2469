#include "app/rehearsed_run.hpp"

#include <fmt/format.h>

#include "analysis/models/kernel_time.hpp"
#include "analysis/models/rehearsal.hpp"
#include "analysis/models/workload_forecast.hpp"
#include "app/this_node.hpp"
#include "backends/host_device.hpp"
#include "backends/host_limits.hpp"
#include "core/error.hpp"
#include "core/run_options.hpp"
#include "core/text.hpp"
#include "formats/catalogue.hpp"
#include "formats/machine_file.hpp"
#include "measure/recording.hpp"
#include "measure/rehearsal/rehearse.hpp"
#include "model/conditions.hpp"
#include "study/folder/study_folder.hpp"
#include "study/plan/rehearsed_cases.hpp"

namespace scalelab {
namespace {

/// Either way, for what changes from one launch to the next, which the samples of one do not show.
constexpr double launch_range = 1.02;
/// Either way, for cores that share caches, memory and clock speed, which their neighbours load differently
/// in a run.
constexpr double shared_cache_range = 1.15;

std::unique_ptr<Device> open_stand_in(DeviceKind device) {
  if (device == DeviceKind::gpu) return open_gpu(0);
  return std::make_unique<HostDevice>();
}

/// The planning has only an estimate of the messages.
void require_room_for_messages(DeviceKind device, double bytes) {
  const std::optional<double> free =
      device == DeviceKind::gpu ? static_cast<double>(open_gpu(0)->free_bytes()) : available_memory();
  if (free && bytes > *free) {
    throw InputError(
        fmt::format("the messages of a sample take {}, and {} is free; use fewer steps or a smaller size",
                    format_bytes(bytes), format_bytes(*free)));
  }
}

/// Cores share caches and memory, so CPU ranks are timed beside as many of their node's as there are cores
/// for. Ranks with threads are timed alone, since a BLAS lends its threads to one caller at a time.
void share_out_cores(Rehearsal& rehearsal, const RunShape& shape, const Topology& topology) {
  const int cores = survey_this_node().cores;
  if (shape.device == DeviceKind::gpu) {
    rehearsal.most_running = std::max(1, cores / shape.threads);
    return;
  }
  if (shape.threads == 1) rehearsal.timed_together = std::min(cores, shape.ranks_per_node());
  rehearsal.pin_thread = [&topology, cpus = topology.process_cpus()](int place, int thread) {
    topology.bind_thread(topology.within_core(cpus, topology.cores_of(cpus).at(place + thread)));
  };
}

std::optional<Processor> probe_in(const StudyFolder& folder, DeviceKind device, const std::string& model) {
  for (const Path& path : folder.machine_files()) {
    if (const auto processor = read_machine_file(path).processor(device);
        processor && processor->model == model)
      return processor;
  }
  return std::nullopt;
}

}  // namespace

std::vector<OptionSpec> rehearsed_run_options() {
  using enum OptionType;
  return {{.name = "rehearse-for", .type = text},
          {.name = "rehearse-ranks",
           .type = integer,
           .default_value = "1",
           .min = 1,
           .max = most_rehearsed_ranks},
          {.name = "rehearse-nodes",
           .type = integer,
           .default_value = "1",
           .min = 1,
           .max = most_rehearsed_ranks},
          {.name = "rehearse-probe", .type = path, .default_value = "."}};
}

Machine machine_to_rehearse_for(const std::string& name) {
  Machine machine = find_machine(name);
  machine.notes.clear();
  for (const auto& [processor, device] :
       {std::pair{&machine.cpu, DeviceKind::cpu}, {&machine.gpu, DeviceKind::gpu}}) {
    if (auto note = *processor ? borrow_links(**processor, device, catalogue()) : std::nullopt)
      machine.notes.push_back(std::move(*note));
  }
  return machine;
}

void rehearse_run(const Workload& workload, const Problem& problem, const Options& options,
                  RankContext& context, const std::function<void(std::string_view)>& enter_phase,
                  Record& record) {
  const Machine machine = machine_to_rehearse_for(options.text("rehearse-for"));
  const RunShape shape{record.device, narrow<int>(options.integer("rehearse-ranks")),
                       context.layout().threads, narrow<int>(options.integer("rehearse-nodes")),
                       record.transport};
  if (!machine.processor(shape.device))
    throw InputError(fmt::format("the machine {} has no [{}] table", machine.name, shape.device));
  const Processor& target = *machine.processor(shape.device);
  const Network network = network_of(machine, shape, catalogue());
  const Topology topology(false);
  const std::string model =
      shape.device == DeviceKind::gpu ? survey_gpus().gpus.at(0).model : topology.cpu_model();

  Rehearsal rehearsal{
      .workload = workload,
      .problem = problem,
      .layout = {shape.device, shape.ranks, shape.threads},
      .plan = sampling_plan(problem.options),
      .open_device = [&] { return open_stand_in(shape.device); },
      .require_room = [&](double bytes) { require_room_for_messages(shape.device, bytes); },
      .price = [&](const Schedule& schedule) { return price_schedule(schedule, network).likely; },
      .between_samples = context.sensors().between_samples,
      .enter_phase = enter_phase};
  share_out_cores(rehearsal, shape, topology);

  const auto probe = probe_in(StudyFolder(options.text("rehearse-probe")), shape.device, model);
  const auto factor_for = [&](double step_seconds) {
    const MeasuredStep step{
        problem, {shape.device, rehearsal.timed_together, shape.threads}, step_seconds, model};
    const auto carried =
        carried_seconds(workload, step, shape, target, probe ? &*probe : nullptr, catalogue());
    if (carried) return *carried / step_seconds;
    throw InputError(
        fmt::format("work cannot be scaled from {} to {} without the workload's cost, a probe of this node, "
                    "and the machine's "
                    "peaks and bandwidth; to use its links with this processor, leave model out of its file",
                    model, target.model));
  };
  // Any time will do to find that out before the ranks have run.
  if (!is_the_same_model(target, model)) factor_for(1);

  const Recording recording = rehearse(rehearsal);
  WorkModel work{.shared_range = launch_range};
  std::vector<std::string> assumptions = machine.notes;
  if (!is_the_same_model(target, model)) {
    work = {.factor = factor_for(busiest_work_seconds(recording.samples) / static_cast<double>(record.steps)),
            .shared_range = kernel_range};
    assumptions.push_back(
        fmt::format("The work is scaled from {} to {} as predict scales it", model, target.model));
  } else if (shape.device == DeviceKind::cpu && rehearsal.timed_together < shape.ranks_per_node()) {
    work.range = kernel_range;
    assumptions.emplace_back("Some ranks were timed with fewer busy neighbours than their node would have");
  } else if (rehearsal.timed_together > 1) {
    work.range = shared_cache_range;
  }
  RehearsedTimes times = replay_rehearsal(recording.schedule, recording.samples, network, work);
  std::ranges::move(assumptions, std::back_inserter(times.range.assumptions));
  for (int rank = 0; rank < shape.ranks; ++rank) {
    times.activity[rank].bytes_sent = recording.traffic[rank].bytes_sent;
    times.activity[rank].messages_sent = recording.traffic[rank].messages_sent;
  }

  Measurement measurement{.seconds = times.seconds,
                          .activity = times.activity,
                          .findings = recording.findings,
                          .warnings = judge_samples(times.seconds)};
  if (auto warning = judge_contention(recording.contention, rehearsal.plan.busy_limit))
    measurement.warnings.push_back(std::move(*warning));
  record.cost = workload.cost(problem, rehearsal.layout);
  add_measurement(record, problem, measurement);

  // The hardware and the warnings are those of this process, and the counts those that it stood in for.
  const std::vector<RankRecord> ranks = record.per_rank;
  context.describe(record);
  record.per_rank = ranks;
  for (int rank = 0; rank < shape.ranks; ++rank)
    record.per_rank[rank].placement.node = rank / shape.ranks_per_node();
  record.ranks = shape.ranks;
  record.nodes = shape.nodes;
  record.gpus = shape.device == DeviceKind::gpu ? shape.ranks : 0;
  record.rehearsal = rehearsal_target(machine, shape.device);
  record.rehearsed = times.range;
}

}  // namespace scalelab

#include "benchmarks/side_by_side.hpp"

#include <fmt/format.h>

#include <chrono>

#include "app/command_line.hpp"
#include "app/commands.hpp"
#include "backends/rank_context.hpp"
#include "core/error.hpp"
#include "core/run_options.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "workloads/builtin.hpp"

namespace scalelab::benchmark {
namespace {

constexpr Index default_turns = 9;

double seconds_per_step(Device& device, Index steps, const std::function<void()>& step) {
  device.synchronize();
  const auto start = std::chrono::steady_clock::now();
  for (Index i = 0; i < steps; ++i) step();
  device.synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
         static_cast<double>(steps);
}

std::string rates_at(const Problem& problem, double seconds) {
  const auto shown = [&](const Rate& rate) { return with_prefix(rate.value / seconds, rate.unit); };
  std::string text = shown(problem.rate_at_one_second);
  for (const Rate& rate : problem.other_rates_at_one_second) text += " = " + shown(rate);
  return text;
}

int compare(const Workload& workload, const BaselinesFactory& make_baselines,
            const std::vector<std::string>& arguments) {
  const Problem problem =
      describe_problem(workload, parse_command_line(arguments, run_options(workload.info())).options);
  const Options& options = problem.options;
  const MpiSession session;
  if (session.size() > 1) throw InputError("the baselines run on one rank");
  RankContext context(session, {.device = device_of(options), .threads = options.find<Index>("threads")});
  Device& device = context.world().device();
  const auto instance = workload.instantiate(problem, context.world());
  instance->upload();
  instance->build_index();
  const std::vector<Baseline> baselines = make_baselines(problem, device);

  const Index steps = options.integer("steps");
  std::vector<double> ours;
  std::vector<std::vector<double>> theirs(baselines.size());
  for (Index turn = 0; turn <= options.find<Index>("samples").value_or(default_turns); ++turn) {
    for (std::size_t i = 0; i < baselines.size(); ++i)
      theirs[i].push_back(seconds_per_step(device, steps, baselines[i].step));
    instance->reset();
    ours.push_back(seconds_per_step(device, steps, [&] { instance->step(); }));
  }
  ours.erase(ours.begin());  // The first turn is the warm-up.
  for (auto& seconds : theirs) seconds.erase(seconds.begin());
  instance->download();
  const Check check = instance->check().check;
  if (!check.passed())
    throw std::runtime_error(fmt::format("the answer is wrong: error {:.2g}", check.error));

  for (std::size_t i = 0; i < baselines.size(); ++i) {
    if (baselines[i].compare_answers) baselines[i].compare_answers(*instance);
    fmt::print("{}, {}, {}, {}: scalelab {}; {} {}; ratio {:.3f}\n", workload.info().name, problem.title,
               options.text("precision"),
               device.kind() == DeviceKind::gpu ? "GPU" : counted(context.layout().threads, "thread"),
               rates_at(problem, median(ours)), baselines[i].name, rates_at(problem, median(theirs[i])),
               median(theirs[i]) / median(ours));
  }
  return exit_ok;
}

}  // namespace

int run_side_by_side(const std::string& workload, const BaselineFactory& make_baseline, int argc,
                     char** argv) {
  const auto alone = [&](const Problem& problem, Device& device) {
    return std::vector{make_baseline(problem, device)};
  };
  return run_side_by_side(workload, alone, argc, argv);
}

int run_side_by_side(const std::string& workload, const BaselinesFactory& make_baselines, int argc,
                     char** argv) {
  try {
    return compare(builtin_workloads().find(workload), make_baselines, {argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", argv[0], error.what());
    return exit_status_for(error);
  }
}

}  // namespace scalelab::benchmark

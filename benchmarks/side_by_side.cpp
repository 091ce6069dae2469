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

int compare(const Workload& workload, const BaselineFactory& make_baseline,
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
  const Baseline baseline = make_baseline(problem, device);

  const Index steps = options.integer("steps");
  std::vector<double> ours;
  std::vector<double> theirs;
  for (Index turn = 0; turn <= options.find<Index>("samples").value_or(default_turns); ++turn) {
    theirs.push_back(seconds_per_step(device, steps, baseline.step));
    instance->reset();
    ours.push_back(seconds_per_step(device, steps, [&] { instance->step(); }));
  }
  ours.erase(ours.begin());  // The first turn is the warm-up.
  theirs.erase(theirs.begin());
  instance->download();
  const Check check = instance->check().check;
  if (!check.passed())
    throw std::runtime_error(fmt::format("the answer is wrong: error {:.2g}", check.error));

  const auto rate = [&](const std::vector<double>& seconds) {
    return with_prefix(problem.rate_at_one_second.value / median(seconds), problem.rate_at_one_second.unit);
  };
  fmt::print("{}, {}, {}, {}: scalelab {}; {} {}; ratio {:.3f}\n", workload.info().name, problem.title,
             options.text("precision"),
             device.kind() == DeviceKind::gpu ? "GPU" : counted(context.layout().threads, "thread"),
             rate(ours), baseline.name, rate(theirs), median(theirs) / median(ours));
  return exit_ok;
}

}  // namespace

int run_side_by_side(const std::string& workload, const BaselineFactory& make_baseline, int argc,
                     char** argv) {
  try {
    return compare(builtin_workloads().find(workload), make_baseline, {argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", argv[0], error.what());
    return exit_status_for(error);
  }
}

}  // namespace scalelab::benchmark

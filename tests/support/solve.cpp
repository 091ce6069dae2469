#include "tests/support/solve.hpp"

#include "app/command_line.hpp"
#include "core/run_options.hpp"
#include "tests/support/strict_transport.hpp"
#include "workloads/builtin.hpp"

namespace scalelab::test {
namespace {

const Workload& workload_of(const Arguments& arguments) {
  static const Registry registry = builtin_workloads();
  return registry.find(arguments.at(0));
}

Problem describe_on(DeviceKind device, const Arguments& arguments) {
  const Workload& workload = workload_of(arguments);
  Options options = parse_command_line(arguments, run_options(workload.info())).options;
  options.set("device", device_name(device));
  return describe_problem(workload, options);
}

Solution solve_on(Communicator& ranks, const Arguments& arguments) {
  Problem problem;
  ranks.agree([&] { problem = describe(arguments); });
  const auto instance = workload_of(arguments).instantiate(problem, ranks);
  Solution solution{measure(*instance, ranks, {.steps = problem.options.integer("steps"), .samples = 2})};
  if (!solution.check().passed()) return solution;
  std::string path = scratch_path("output.npy");
  ranks.broadcast(path, 0);
  instance->write_output(path);
  solution.output = read_matrix(path);
  ranks.barrier();
  return solution;
}

/// A run on a TestDevice of its own, up to just before the download.
struct SteppedRun {
  TestDevice device;
  Communicator ranks{device, session().world_group(), make_strict_transport()};
  Problem problem;
  std::unique_ptr<Instance> instance;

  explicit SteppedRun(const Arguments& arguments)
      : problem(describe_on(DeviceKind::cpu, arguments)),
        instance(workload_of(arguments).instantiate(problem, ranks)) {
    instance->upload();
    instance->build_index();
    instance->reset();
    for (Index step = 0; step < problem.options.integer("steps"); ++step) instance->step();
  }
};

}  // namespace

Problem describe(const Arguments& arguments) { return describe_on(world().device().kind(), arguments); }

Solution solve(const Arguments& arguments) { return solve_on(world(), arguments); }

Solution solve_alone(const Arguments& arguments) {
  return solve_on(*world().split(world().rank()), arguments);
}

Check check_after_tampering(const Arguments& arguments, const TestDevice::Tamper& tamper) {
  SteppedRun run(arguments);
  if (run.ranks.rank() == run.ranks.size() - 1) run.device.tamper_with_downloads(tamper);
  run.instance->download();
  run.device.tamper_with_downloads({});
  return run.instance->check().check;
}

double memory_over_estimate(const Arguments& arguments) {
  SteppedRun run(arguments);
  run.instance->download();
  run.instance->check();
  const MemoryNeed need =
      workload_of(arguments).memory_per_rank(run.problem, {DeviceKind::cpu, run.ranks.size(), 2});
  return run.ranks.max(static_cast<double>(run.device.peak_bytes())) / (need.device + need.mirrored);
}

}  // namespace scalelab::test

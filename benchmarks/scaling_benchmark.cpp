// A workload spread over the ranks, beside as many independent copies of its one-rank run on the same cores.
// The copies share caches, memory and clock speed as the ranks do, and lose nothing to the decomposition.
// Where the workload times its phases, a table shows in which of them the ranks lose.
//
//     mpirun -n 16 scaling_benchmark search --size 1e6 --threads 1

#include <fmt/format.h>

#include <cmath>

#include "benchmarks/turns.hpp"
#include "core/run_options.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace scalelab::benchmark {
namespace {

/// Seconds a step, with an entry for each sample.
struct Samples {
  std::vector<double> of_slowest_rank;
  std::vector<double> of_mean_rank;
  /// Means over the ranks.
  std::map<std::string, std::vector<double>> phases;

  void take(const Arena& arena, Instance& instance) {
    instance.take_phase_seconds();
    const Timing timing = time_once(arena, contender_of(instance));
    of_slowest_rank.push_back(timing.of_slowest_rank);
    of_mean_rank.push_back(timing.of_mean_rank);
    const auto steps = static_cast<double>(arena.problem.options.integer("steps") * arena.world.size());
    double idle = timing.of_slowest_rank;
    for (const auto& [phase, seconds] : instance.take_phase_seconds()) {
      phases[phase].push_back(arena.world.sum(seconds) / steps);
      idle -= phases[phase].back();
    }
    if (!phases.empty()) phases["waiting for the last"].push_back(idle);
  }
};

void print_phases(const Samples& ranks, const Samples& copies, double share) {
  fmt::print("{:<22}{:>10}{:>10}   (ms a step, for the same work)\n", "phase", "ranks", "copies");
  for (const auto& [phase, seconds] : ranks.phases) {
    fmt::print("{:<22}{:>10.1f}{:>10.1f}\n", phase, 1e3 * median(seconds),
               1e3 * share * median(copies.phases.at(phase)));
  }
}

void compare_with_copies(const Arena& arena) {
  const Options& options = arena.problem.options;
  Problem of_copy = arena.problem;
  if (const auto size = options.find<Index>("copy-size")) {
    of_copy.options.set("size", *size);
    arena.world.agree([&] { of_copy = describe_problem(arena.workload, of_copy.options); });
  }
  const auto alone = arena.world.split(arena.world.rank());
  const auto copy = prepare(arena.workload, of_copy, *alone);
  const auto spread = prepare(arena.workload, arena.problem, arena.world);
  const double share = arena.problem.work / of_copy.work / arena.layout.ranks;

  // A step much shorter than a copy's is noisier, so it is sampled more often: before and after the copies,
  // so that a drift of the machine favours neither. Neither is warmed up, since three turns outvote the
  // first.
  const Index samples_each_side = std::lround(std::min(0.25 / share, 4.0));
  Samples ranks;
  Samples copies;
  for (Index turn = 0; turn < options.find<Index>("samples").value_or(default_turns); ++turn) {
    for (Index i = 0; i < std::max(samples_each_side, 1 - turn % 2); ++i) ranks.take(arena, *spread);
    copies.take(arena, *copy);
    for (Index i = 0; i < std::max(samples_each_side, turn % 2); ++i) ranks.take(arena, *spread);
  }
  require_right_answer(*spread);

  const std::string name = fmt::format("{} copies{}", arena.layout.ranks,
                                       of_copy.size == arena.problem.size ? "" : " of " + of_copy.title);
  const double seconds = median(ranks.of_slowest_rank);
  print_ratio(arena, seconds, name, share * median(copies.of_mean_rank));
  print_ratio(arena, seconds, "the same, all at the pace of the slowest",
              share * median(copies.of_slowest_rank));
  if (arena.world.is_root() && !options.has("json") && !ranks.phases.empty())
    print_phases(ranks, copies, share);
}

}  // namespace
}  // namespace scalelab::benchmark

int main(int argc, char** argv) {
  return scalelab::benchmark::run_benchmark_of_any(
      {{.name = "copy-size",
        .type = scalelab::OptionType::integer,
        .help = "a smaller size for the copies, which saves time where one rank's rate hardly depends on it",
        .min = 1,
        .max = 1e15}},
      {argv + 1, argv + argc}, scalelab::benchmark::compare_with_copies);
}

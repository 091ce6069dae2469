#include "workloads/nbody/gravity_options.hpp"

#include <fmt/format.h>

#include "core/run_options.hpp"
#include "core/text.hpp"

namespace scalelab::nbody {

WorkloadInfo gravity_info(Index default_bodies) {
  return {.size_help = fmt::format("bodies of a Plummer sphere (default {})", default_bodies),
          .input_help = "bodies, as text or .npy: rows of [id] mass x y z vx vy vz, or a state",
          .output_help = "the last state: rows of mass, position, velocity and acceleration",
          .default_steps = 4,
          .options = {{.name = "softening",
                       .type = OptionType::real,
                       .help = "a length whose square is added to every squared distance; may be 0",
                       .default_value = "0.01",
                       .max = longest_length<float>},
                      {.name = "dt",
                       .type = OptionType::real,
                       .help = "the time step of the leapfrog, with G = 1",
                       .default_value = "0.001"}}};
}

Problem describe_bodies(const Options& given, Index default_bodies) {
  Problem problem{.options = given};
  Options& options = problem.options;
  if (!options.inputs().empty()) adopt_from_input(options, "size", count_bodies(options.inputs().front()));
  problem.size = options.find<Index>("size").value_or(default_bodies);
  options.set("size", problem.size);
  for (const char* name : {"softening", "dt"}) problem.parameters.set(name, options.real(name));
  problem.title = fmt::format("{} {}", with_commas(problem.size), problem.size == 1 ? "body" : "bodies");
  return problem;
}

Setup setup_of(const Problem& problem) {
  const Options& options = problem.options;
  return {.bodies = problem.size,
          .softening = options.real("softening"),
          .dt = options.real("dt"),
          .seed = options.integer("seed"),
          .input = options.inputs().empty() ? "" : options.inputs().front()};
}

}  // namespace scalelab::nbody

#include "workloads/nbody/nbody.hpp"

#include <fmt/format.h>

#include "core/run_options.hpp"
#include "core/text.hpp"
#include "formats/bodies_file.hpp"
#include "workloads/nbody/all_pairs.hpp"

namespace scalelab {
namespace {

constexpr Index default_bodies = 8192;

class Nbody final : public Workload {
 public:
  WorkloadInfo info() const override {
    return {.name = "nbody",
            .summary = "gravity between all pairs of bodies, on a ring of ranks; interactions/s",
            .size_help = fmt::format("bodies of a Plummer sphere (default {})", default_bodies),
            .input_help = "bodies, as text or .npy: rows of [id] mass x y z vx vy vz, or a state",
            .output_help = "the last state: rows of mass, position, velocity and acceleration",
            .default_steps = 4,
            .options = {{.name = "softening",
                         .type = OptionType::real,
                         .help = "a length whose square is added to every squared distance; may be 0",
                         .default_value = "0.01",
                         .max = nbody::longest_length<float>},
                        {.name = "dt",
                         .type = OptionType::real,
                         .help = "the time step of the leapfrog, with G = 1",
                         .default_value = "0.001"}}};
  }

  Problem describe(const Options& given) const override {
    Problem problem{.options = given};
    Options& options = problem.options;
    if (!options.inputs().empty()) adopt_from_input(options, "size", count_bodies(options.inputs().front()));
    problem.size = options.find<Index>("size").value_or(default_bodies);
    options.set("size", problem.size);
    for (const char* name : {"softening", "dt"}) problem.parameters.set(name, options.real(name));
    problem.title = fmt::format("{} {}", with_commas(problem.size), problem.size == 1 ? "body" : "bodies");
    problem.work = static_cast<double>(problem.size) * static_cast<double>(problem.size);
    problem.rate_at_one_second = {problem.work, "interactions/s"};
    return problem;
  }

  Options grow(const Problem& problem, double factor, WeakRule rule) const override {
    Options options = problem.options;
    options.set("size", scaled_size(problem.size, factor, rule == WeakRule::work ? 0.5 : 1));
    return options;
  }

  MemoryNeed memory_per_rank(const Problem& problem, const Layout& layout) const override {
    return nbody::all_pairs_memory(problem.size, precision_of(problem.options), layout.ranks);
  }

  std::unique_ptr<Instance> instantiate(const Problem& problem, Communicator& world) const override {
    const Options& options = problem.options;
    return nbody::make_all_pairs({.bodies = problem.size,
                                  .softening = options.real("softening"),
                                  .dt = options.real("dt"),
                                  .seed = options.integer("seed"),
                                  .input = options.inputs().empty() ? "" : options.inputs().front()},
                                 precision_of(options), world);
  }
};

}  // namespace

std::unique_ptr<Workload> make_nbody() { return std::make_unique<Nbody>(); }

}  // namespace scalelab

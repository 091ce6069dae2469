#include "workloads/lj/nbody_lj.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

#include "core/communicator.hpp"
#include "core/error.hpp"
#include "core/run_options.hpp"
#include "core/text.hpp"
#include "workloads/lj/dynamics.hpp"
#include "workloads/lj/lattice.hpp"
#include "workloads/lj/lj_cost.hpp"

namespace scalelab::lj {
namespace {

constexpr Index default_atoms = 32'000;
/// Lists are built in f32, which cannot tell neighbours apart in a much larger box.
constexpr double longest_box_edge = 1e6;
/// Each periodic image within reach is a link of the halo.
constexpr double most_boxes_in_reach = 8;
/// Time and memory grow with the lists. A liquid has 80 neighbours at the usual cutoff, and 3,900 at 10
/// sigma.
constexpr double most_neighbours = 10'000;

PeriodicBox box_of_file(const AtomFileHeader& header, const Options& options) {
  const auto given = options.find<std::string>("box");
  if (!given && !header.box) {
    throw InputError(
        fmt::format("{} does not give its box; add --box L or --box X,Y,Z", options.inputs()[0]));
  }
  if (!given) return *header.box;
  const std::vector<double> edges = options.reals("box");
  const std::array lengths{edges[0], edges[1], edges[2]};
  if (!header.box) return {.lengths = lengths};
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(lengths[axis] - header.box->lengths[axis]) <= 1e-12 * lengths[axis]) continue;
    throw InputError(fmt::format("box is {}, but the input makes it {}; leave box out", *given,
                                 fmt::join(header.box->lengths, ",")));
  }
  return *header.box;
}

void require_usable_box(const Setup& setup) {
  const auto [shortest, longest] = std::ranges::minmax(setup.box.lengths);
  if (longest > longest_box_edge) {
    throw InputError(fmt::format("the box is {:g} long, and can be at most {:g}", longest, longest_box_edge));
  }
  if (setup.cutoff + setup.skin > most_boxes_in_reach * shortest) {
    throw InputError(
        fmt::format("cutoff and skin reach {:g}, which is more than {} times the box's edge of {:g}",
                    setup.cutoff + setup.skin, most_boxes_in_reach, shortest));
  }
  const auto& [x, y, z] = setup.box.lengths;
  const double neighbours = static_cast<double>(setup.atoms) / (x * y * z) * 4 / 3 * std::numbers::pi *
                            std::pow(setup.cutoff + setup.skin, 3);
  if (neighbours > most_neighbours) {
    throw InputError(fmt::format(
        "cutoff and skin reach {:g}, which gives an atom about {:.0f} neighbours, and the limit is {:.0f}",
        setup.cutoff + setup.skin, neighbours, most_neighbours));
  }
}

Setup setup_of(const Options& options) {
  Setup setup{.cutoff = options.real("cutoff"),
              .skin = options.real("skin"),
              .dt = options.real("dt"),
              .precision = precision_of(options),
              .seed = options.integer("seed")};
  if (options.inputs().empty()) {
    if (options.has("box")) throw InputError("box needs an input file; the generated lattice has its own");
    const Lattice lattice = nearest_lattice(options.find<Index>("size").value_or(default_atoms));
    setup.atoms = lattice.atoms();
    setup.box.lengths = lattice.lengths();
  } else {
    setup.input = options.inputs()[0];
    const AtomFileHeader header = read_atom_header(*setup.input);
    setup.atoms = header.atoms;
    setup.box = box_of_file(header, options);
  }
  require_usable_box(setup);
  return setup;
}

class NbodyLj final : public Workload {
 public:
  WorkloadInfo info() const override {
    return {
        .name = "nbody-lj",
        .summary =
            "Lennard-Jones molecular dynamics with a halo on a 3D grid of ranks; atom-steps/s and ns/day",
        .size_help =
            fmt::format("atoms, rounded to the nearest whole fcc lattice (default {})", default_atoms),
        .input_help = "atoms, as a LAMMPS data file (atomic style) or XYZ",
        .output_help = "the state: mass, position, velocity and acceleration of each atom",
        .default_steps = 100,
        .options = {
            {.name = "cutoff",
             .type = OptionType::real,
             .help = "of the potential, in sigma; there is no shift and no tail correction",
             .default_value = "2.5",
             .min = 0.01},
            {.name = "skin",
             .type = OptionType::real,
             .help = "lists reach this much further, and are rebuilt when an atom has moved half of it",
             .default_value = "0.3"},
            {.name = "dt",
             .type = OptionType::real,
             .help = fmt::format("the time step; for ns/day its unit is argon's, {} ps", argon_picoseconds),
             .default_value = "0.005"},
            {.name = "box",
             .type = OptionType::reals,
             .help = "L or X,Y,Z: the periodic box of an input that does not give one",
             .min = 0.01,
             .max = longest_box_edge,
             .arity = 3}}};
  }

  Problem describe(const Options& given) const override {
    const Setup setup = setup_of(given);
    Problem problem{.options = given, .size = setup.atoms};
    if (setup.input) adopt_from_input(problem.options, "size", setup.atoms);
    problem.options.set("size", setup.atoms);
    for (const char* name : {"cutoff", "dt", "box"}) {
      if (given.has(name)) problem.parameters.set(name, given.all().at(name));
    }
    problem.title = counted(setup.atoms, "atom");
    problem.work = static_cast<double>(setup.atoms);
    problem.rate_at_one_second = {problem.work, "atom-steps/s"};
    constexpr double seconds_in_day = 86'400;
    problem.other_rates_at_one_second = {{setup.dt * argon_picoseconds / 1000 * seconds_in_day, "ns/day"}};
    return problem;
  }

  Options grow(const Problem& problem, double factor, WeakRule /*rule*/) const override {
    Options options = problem.options;
    options.set("size", nearest_lattice(scaled_size(problem.size, factor, 1)).atoms());
    return options;
  }

  MemoryNeed memory_per_rank(const Problem& problem, const Layout& layout) const override {
    return dynamics_memory(setup_of(problem.options), layout);
  }

  std::optional<StepCost> cost(const Problem& problem, const Layout& layout) const override {
    return dynamics_cost(setup_of(problem.options), layout.device, layout.ranks);
  }

  std::unique_ptr<Instance> instantiate(const Problem& problem, Communicator& world) const override {
    Setup setup;
    world.agree([&] { setup = setup_of(problem.options); });
    return make_dynamics(setup, world);
  }
};

}  // namespace
}  // namespace scalelab::lj

std::unique_ptr<scalelab::Workload> scalelab::make_nbody_lj() { return std::make_unique<lj::NbodyLj>(); }

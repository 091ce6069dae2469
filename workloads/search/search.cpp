#include "workloads/search/search.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/run_options.hpp"
#include "core/text.hpp"
#include "decomposition/merge_plan.hpp"
#include "formats/array_file.hpp"
#include "kernels/search/gpu_rounds.hpp"
#include "kernels/search/neighbour.hpp"
#include "workloads/cost_terms.hpp"
#include "workloads/search/sharded_search.hpp"

namespace scalelab {
namespace search {
namespace {

constexpr Index default_base = 100'000;
constexpr Index default_dim = 128;
constexpr Index default_queries = 1'000;

void adopt_file_shapes(Options& options) {
  const std::vector<std::string> paths = options.inputs();
  const auto base = open_array(paths[0]);
  const auto queries = open_array(paths[1]);
  if (base->columns() != queries->columns()) {
    throw InputError(fmt::format(
        "the base {} ({} x {}) and the queries {} ({} x {}) differ in their columns; each row is one vector",
        paths[0], base->rows(), base->columns(), paths[1], queries->rows(), queries->columns()));
  }
  adopt_from_input(options, "size", base->rows());
  adopt_from_input(options, "dim", base->columns());
  adopt_from_input(options, "queries", queries->rows());
}

SearchSetup search_setup(const Options& options) {
  return {.base = options.integer("size"),
          .dim = options.integer("dim"),
          .queries = options.integer("queries"),
          .k = options.integer("k"),
          .precision = precision_of(options),
          .seed = options.integer("seed"),
          .inputs = options.inputs()};
}

/// The filter's product is counted, and not the few exact distances after it.
StepCost search_cost(const SearchSetup& setup, const Layout& layout) {
  const bool on_gpu = layout.device == DeviceKind::gpu;
  const auto shard = static_cast<double>(ceil_div(setup.base, layout.ranks));
  const auto queries = static_cast<double>(setup.queries);
  const auto dim = static_cast<double>(setup.dim);
  const auto list_bytes = static_cast<double>(setup.k * bytes_of<Neighbour>);
  const double touched = shard * dim * (on_gpu ? 2 : 4) +
                         queries * (dim * static_cast<double>(element_bytes(setup.precision)) + list_bytes);
  const Index foreign_queries = setup.queries - setup.queries / layout.ranks;
  StepCost cost{.flop = 2 * shard * queries * dim,
                .units = on_gpu ? "f16-matrix" : "f32",
                .memory_bytes = touched,
                .working_set_bytes = touched,
                .bytes_sent = list_bytes * static_cast<double>(foreign_queries),
                .primitive = Primitive::alltoall};
  for (const MergePlan::Round& round : plan_merge(setup.queries, layout.ranks, 0).rounds) {
    cost.messages_sent += static_cast<double>(std::ranges::count_if(round.messages.sends, &Message::count));
    ++cost.serial_messages;
  }
  cost.serial_bytes = cost.bytes_sent;
  if (!on_gpu) return cost;

  // The shared bounds travel behind the scan.
  const ShardShape shape = shard_shape(setup, layout.ranks, 0);
  const auto sharings = static_cast<double>(rounds_that_share(shape));
  cost.messages_sent += sharings * static_cast<double>(ceil_div(setup.queries, GpuLayout(shape).batch));
  cost.bytes_sent += sharings * queries * bytes_of<double>;
  return cost;
}

class Search final : public Workload {
 public:
  WorkloadInfo info() const override {
    return {.name = "search",
            .summary = "exact k nearest neighbours (L2) in a sharded base; queries/s",
            .size_help = fmt::format("base vectors (default {})", default_base),
            .input_help =
                "the base and the queries, a vector a row, as .fvecs, .bvecs, .fbin, .u8bin or .npy; "
                "precision f32 rounds float64 values",
            .input_files = 2,
            .output_help = "the int64 ids of the neighbours, queries x k, nearest first",
            .precisions = {"f32", "f64"},
            .options = {{.name = "k",
                         .type = OptionType::integer,
                         .help = "neighbours of each query",
                         .default_value = "10",
                         .min = 1,
                         .max = most_neighbours},
                        {.name = "dim",
                         .type = OptionType::integer,
                         .help = fmt::format("components of a vector (default {})", default_dim),
                         .min = 1,
                         .max = 1e7},
                        {.name = "queries",
                         .type = OptionType::integer,
                         .help = fmt::format("queries in a step (default {})", default_queries),
                         .min = 1,
                         .max = 1e9}}};
  }

  Problem describe(const Options& given) const override {
    Problem problem{.options = given};
    Options& options = problem.options;
    if (!options.inputs().empty()) adopt_file_shapes(options);
    if (!options.has("size")) options.set("size", default_base);
    if (!options.has("dim")) options.set("dim", default_dim);
    if (!options.has("queries")) options.set("queries", default_queries);

    const SearchSetup setup = search_setup(options);
    if (setup.k > setup.base) {
      throw InputError(
          fmt::format("k is {}, but the base has only {}; lower k", setup.k, counted(setup.base, "vector")));
    }
    problem.size = setup.base;
    for (const char* name : {"dim", "queries", "k"}) problem.parameters.set(name, options.integer(name));
    problem.title =
        fmt::format("{} x {} base, {} {}, k = {}", with_commas(setup.base), with_commas(setup.dim),
                    with_commas(setup.queries), setup.queries == 1 ? "query" : "queries", setup.k);
    const auto queries = static_cast<double>(setup.queries);
    problem.work = static_cast<double>(setup.base) * queries * static_cast<double>(setup.dim);
    problem.rate_at_one_second = {queries, "queries/s"};
    return problem;
  }

  /// Work and memory both go with the base.
  Options grow(const Problem& problem, double factor, WeakRule /*rule*/) const override {
    Options options = problem.options;
    options.set("size", scaled_size(problem.size, factor, 1));
    return options;
  }

  MemoryNeed memory_per_rank(const Problem& problem, const Layout& layout) const override {
    return search_memory(search_setup(problem.options), layout);
  }

  std::optional<StepCost> cost(const Problem& problem, const Layout& layout) const override {
    return search_cost(search_setup(problem.options), layout);
  }

  std::unique_ptr<Instance> instantiate(const Problem& problem, Communicator& world) const override {
    return make_sharded_search(search_setup(problem.options), world);
  }
};

}  // namespace
}  // namespace search

std::unique_ptr<Workload> make_search() { return std::make_unique<search::Search>(); }

}  // namespace scalelab

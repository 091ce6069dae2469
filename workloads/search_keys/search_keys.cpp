#include "workloads/search_keys/search_keys.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/run_options.hpp"
#include "core/text.hpp"
#include "formats/key_list.hpp"
#include "kernels/keys/tree_layout.hpp"
#include "workloads/cost_terms.hpp"
#include "workloads/search_keys/routed_search.hpp"

namespace scalelab {
namespace keys {
namespace {

constexpr Index default_keys = Index{1} << 24;
constexpr Index default_keys_per_query = 4;

/// How many of `places` are hit by so many evenly spread throws.
double places_hit(double places, double throws) { return -places * std::expm1(-throws / places); }

StepCost routed_search_cost(const Problem& problem, DeviceKind device, int ranks) {
  constexpr double word = bytes_of<Key>;
  const auto queries = static_cast<double>(ceil_div(problem.options.integer("queries"), ranks));
  // Each node that some query reaches is read at least once. A file's queries may all reach the same ones.
  double node_bytes = 0;
  for (Index nodes = ceil_div(ceil_div(problem.size, ranks), node_keys); nodes > 1;
       nodes = ceil_div(nodes, node_children)) {
    node_bytes += word * node_keys * places_hit(static_cast<double>(nodes), queries);
  }
  if (!problem.options.inputs().empty()) node_bytes = 0;
  // A query is read and its position written. Routing writes and reads a bucketed copy of both.
  StepCost cost{.memory_bytes = node_bytes + word * queries * (ranks > 1 ? 6 : 2),
                .working_set_bytes = node_bytes + word * queries * (ranks > 1 ? 4 : 2),
                .is_estimate = true};
  if (ranks == 1) return cost;

  const double foreign = 1 - 1.0 / ranks;
  const auto rounds =
      static_cast<double>(rounds_in_flight(problem.options.integer("queries"), device, ranks));
  // A count goes to each peer and all counts into a sum. Then each round goes out and back.
  cost.messages_sent = ranks + 2 * rounds * foreign * places_hit(ranks, queries / rounds);
  cost.bytes_sent = word * (2 * ranks - 1) + 2 * foreign * word * queries;
  cost.serial_messages = 1 + device_rounds(ranks, device) + 2 * rounds;
  cost.serial_bytes = cost.bytes_sent;
  // Only the own bucket hides any of the first round's way out and the last one's way back.
  cost.overlap = 1 - foreign / rounds;
  cost.primitive = Primitive::alltoall;
  return cost;
}

class SearchKeys final : public Workload {
 public:
  WorkloadInfo info() const override {
    return {
        .name = "search-keys",
        .summary = "lower bounds in sorted 64-bit keys that are split by range; queries/s",
        .size_help = fmt::format("keys (default {})", default_keys),
        .input_help = "the sorted keys and the queries, whole numbers from 0 to 2^64 - 1, as .npy or text",
        .input_files = 2,
        .output_help = "the int64 position of the first key not below each query",
        .precisions = {"u64"},
        .options = {{.name = "queries",
                     .type = OptionType::integer,
                     .help = "queries in a step (default: a quarter of the keys)",
                     .min = 1,
                     .max = 1e15}}};
  }

  Problem describe(const Options& given) const override {
    Problem problem{.options = given};
    Options& options = problem.options;
    if (const auto paths = options.inputs(); !paths.empty()) {
      adopt_from_input(options, "size", count_keys(paths[0]));
      adopt_from_input(options, "queries", count_keys(paths[1]));
    }
    if (!options.has("size")) options.set("size", default_keys);
    problem.size = options.integer("size");
    if (!options.has("queries")) options.set("queries", ceil_div(problem.size, default_keys_per_query));

    const Index queries = options.integer("queries");
    problem.parameters.set("queries", queries);
    problem.title = fmt::format("{}, {} {}", counted(problem.size, "key"), with_commas(queries),
                                queries == 1 ? "query" : "queries");
    problem.work = static_cast<double>(queries);
    problem.rate_at_one_second = {problem.work, "queries/s"};
    return problem;
  }

  /// The queries are the work. The keys grow too, or each rank's tree would shrink into its cache.
  Options grow(const Problem& problem, double factor, WeakRule /*rule*/) const override {
    Options options = problem.options;
    for (const char* name : {"size", "queries"})
      options.set(name, scaled_size(options.integer(name), factor, 1));
    return options;
  }

  MemoryNeed memory_per_rank(const Problem& problem, const Layout& layout) const override {
    return routed_search_memory(KeyInput(problem.options), layout);
  }

  std::optional<StepCost> cost(const Problem& problem, const Layout& layout) const override {
    return routed_search_cost(problem, layout.device, layout.ranks);
  }

  std::unique_ptr<Instance> instantiate(const Problem& problem, Communicator& world) const override {
    return make_routed_search(KeyInput(problem.options), world);
  }
};

}  // namespace
}  // namespace keys

std::unique_ptr<Workload> make_search_keys() { return std::make_unique<keys::SearchKeys>(); }

}  // namespace scalelab

#include "workloads/search_keys/routed_search.hpp"

#include "core/buffer.hpp"
#include "core/phase_clock.hpp"
#include "decomposition/partition.hpp"
#include "decomposition/round_trip_plan.hpp"
#include "kernels/keys/buckets.hpp"
#include "kernels/keys/key_tree.hpp"
#include "workloads/search_keys/position_check.hpp"
#include "workloads/shared_output.hpp"

namespace scalelab::keys {
namespace {

/// MPI moves data only while it is being called. So many queries take about a millisecond.
constexpr Index queries_between_progress = Index{1} << 16;

/// Queries, and room for their positions.
struct Batch {
  Buffer<Key> queries;
  Buffer<Index> positions;

  Batch() = default;
  Batch(Device& device, Index size) : queries(device, size), positions(device, size) {}
};

class RoutedSearch final : public Instance {
 public:
  RoutedSearch(const KeyInput& input, Communicator& world)
      : world_(world),
        device_(world.device()),
        all_keys_(input.keys()),
        all_queries_(input.queries()),
        own_keys_(BlockPartition(all_keys_, world.size()).range(world.rank())),
        own_queries_(BlockPartition(all_queries_, world.size()).range(world.rank())),
        clock_(device_, {"bucket", "search", "unbucket"}) {
    world.agree([&] { load(input); });
    std::vector<Key> last_keys = world.gather(own_keys_.empty() ? largest_key : host_keys().back());
    world.agree([&] {
      input.require_sorted(own_keys_.begin, world.is_root() ? 0 : last_keys[world.rank() - 1], host_keys());
      if (world.size() > 1) prepare_routing(std::move(last_keys));
    });
  }

  void upload() override {
    leaves_.upload();
    queries_.upload();
  }

  bool build_index() override {
    tree_->build();
    return true;
  }

  void reset() override {
    for (Batch* batch : {&bucketed_, &landed_}) {
      poison(device_, batch->queries.view());
      poison(device_, batch->positions.view());
    }
    poison(device_, positions_.view());
  }

  void step() override {
    if (world_.size() == 1) return search(queries_.view(), positions_.view());
    BucketCounts counts;
    clock_.time("bucket",
                [&] { counts.outgoing = buckets_->sort(queries_.view(), bucketed_.queries.view()); });
    const std::vector<Index> incoming = world_.swap_counts(counts.outgoing);
    counts.incoming = incoming;
    rounds_ = static_cast<Index>(
        world_.max(static_cast<double>(rounds_needed(counts, world_.rank(), query_share()))));
    for (Index round = 0; round < rounds_; ++round)
      travel(plan_round_trip(counts, world_.rank(), round, rounds_));
    clock_.time("unbucket", [&] { buckets_->unsort(bucketed_.positions.view(), positions_.view()); });
  }

  std::map<std::string, double> take_phase_seconds() override { return clock_.take_seconds(); }

  void download() override { positions_.download(); }

  Findings check() override {
    Findings findings = check_positions(all_keys_, {host_keys(), queries_.host(), positions_.host()}, world_);
    const auto index_keys = static_cast<double>(TreeLayout(leaves_.size()).index_keys());
    findings.results["index_over_keys"] = world_.sum(index_keys) / static_cast<double>(all_keys_);
    findings.details = {{"kernel", tree_->name()}, {"rounds", std::to_string(rounds_)}};
    return findings;
  }

  void write_output(const Path& path) override {
    write_list_together<Index>(world_, path, all_queries_, own_queries_, positions_.host());
  }

 private:
  std::span<Key> host_keys() { return leaves_.host().first(own_keys_.size()); }
  Index query_share() const { return ceil_div(all_queries_, world_.size()); }

  void load(const KeyInput& input) {
    leaves_ = MirroredBuffer<Key>(device_, padded_keys(own_keys_.size()));
    input.load_keys(own_keys_.begin, host_keys());
    std::ranges::fill(leaves_.host().subspan(own_keys_.size()), largest_key);
    tree_ = make_key_tree(device_, leaves_.view());
    queries_ = MirroredBuffer<Key>(device_, own_queries_.size());
    input.load_queries(own_queries_.begin, queries_.host());
    positions_ = MirroredBuffer<Index>(device_, own_queries_.size());
  }

  /// A query goes to the first rank whose last key is not below it, which among duplicates holds the first.
  /// One above all keys goes to the last rank or to an empty one; either answers with the number of keys.
  void prepare_routing(std::vector<Key> last_keys) {
    last_keys.pop_back();
    buckets_ = make_buckets(device_, last_keys, own_queries_.size());
    bucketed_ = Batch(device_, own_queries_.size());
    landed_ = Batch(device_, landing_size(query_share(), world_.size()));
  }

  /// The rank's own bucket is searched while the others travel: half on their way out, half on their way
  /// back.
  void travel(const RoundTrip& trip) {
    const Index middle = trip.own.begin + trip.own.size() / 2;
    Pending out = world_.start(trip.out, bucketed_.queries.view(), landed_.queries.view());
    search_part(bucketed_, {trip.own.begin, middle});
    world_.finish(std::move(out));
    search_part(landed_, {0, trip.arrivals});
    Pending back = world_.start(trip.back, landed_.positions.view(), bucketed_.positions.view());
    search_part(bucketed_, {middle, trip.own.end});
    world_.finish(std::move(back));
  }

  void search_part(Batch& batch, Range part) {
    const Index piece = world_.needs_progress() ? queries_between_progress : part.size();
    for (Index first = part.begin; first < part.end; first += piece) {
      world_.progress();
      const Range range = intersect({first, first + piece}, part);
      search(batch.queries.view().slice(range), batch.positions.view().slice(range));
    }
  }

  void search(View<const Key> queries, View<Index> positions) {
    clock_.time("search", [&] { tree_->search(queries, own_keys_.begin, positions); });
  }

  Communicator& world_;
  Device& device_;
  Index all_keys_;
  Index all_queries_;
  Range own_keys_;
  Range own_queries_;
  PhaseClock clock_;
  MirroredBuffer<Key> leaves_;
  MirroredBuffer<Key> queries_;
  MirroredBuffer<Index> positions_;
  std::unique_ptr<KeyTree> tree_;
  std::unique_ptr<Buckets> buckets_;
  /// This rank's queries by their owners, and other ranks' queries that it owns.
  Batch bucketed_;
  Batch landed_;
  Index rounds_ = 0;
};

}  // namespace

MemoryNeed routed_search_memory(const KeyInput& input, int ranks) {
  const Index leaves = padded_keys(ceil_div(input.keys(), ranks));
  const Index queries = ceil_div(input.queries(), ranks);
  // A slot, a query and a position for each that is bucketed; a query and a position for each that lands.
  const Index routing = ranks == 1 ? 0 : 3 * queries + 2 * landing_size(queries, ranks);
  return {.device = 8 * static_cast<double>(TreeLayout(leaves).index_keys() + routing),
          .mirrored = 8 * static_cast<double>(leaves + 2 * queries),
          .host = position_check_bytes(queries)};
}

std::unique_ptr<Instance> make_routed_search(const KeyInput& input, Communicator& world) {
  return std::make_unique<RoutedSearch>(input, world);
}

}  // namespace scalelab::keys

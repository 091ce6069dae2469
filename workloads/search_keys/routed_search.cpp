#include "workloads/search_keys/routed_search.hpp"

#include <optional>

#include "core/buffer.hpp"
#include "core/phase_clock.hpp"
#include "decomposition/partition.hpp"
#include "decomposition/round_trip_plan.hpp"
#include "kernels/keys/buckets.hpp"
#include "kernels/keys/key_tree.hpp"
#include "workloads/search_keys/count_swap.hpp"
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

  void poison(Device& device) {
    scalelab::poison(device, queries.view());
    scalelab::poison(device, positions.view());
  }
};

/// Where a round's queries land and are answered.
struct Landing {
  Batch batch;
  Pending arrival;
  Pending departure;
};

/// The queries that a round may bring a rank. All landings together hold a rank's share.
Index round_share(Index queries, DeviceKind device, int ranks) {
  return ceil_div(ceil_div(queries, ranks), rounds_in_flight(queries, device, ranks));
}

/// A bucket is ordered by so many stretches of its owner's keys. Each round then keeps to a part of the tree,
/// more of which stays in a GPU's cache. A CPU would lose more in sorting than that gains.
int stretches_of_keys(Index in_flight, DeviceKind device, int ranks) {
  // With more bins in all, a tile's queries would be scattered in too short pieces.
  constexpr int most_bins = 64;
  return device == DeviceKind::gpu ? std::clamp(most_bins / ranks, 1, 2 * narrow<int>(in_flight)) : 1;
}

class RoutedSearch final : public Instance {
 public:
  RoutedSearch(const KeyInput& input, Communicator& world)
      : world_(world),
        device_(world.device()),
        all_keys_(input.keys()),
        all_queries_(input.queries()),
        own_keys_(BlockPartition(all_keys_, world.size()).range(world.rank())),
        own_queries_(BlockPartition(all_queries_, world.size()).range(world.rank())),
        round_share_(round_share(all_queries_, device_.kind(), world.size())),
        clock_(device_, {"bucket", "search", "unbucket"}) {
    world.agree([&] { load(input); });
    const std::vector<Key> last_keys = world.gather(own_keys_.empty() ? largest_key : host_keys().back());
    world.agree([&] {
      input.require_sorted(own_keys_.begin, world.is_root() ? 0 : last_keys[world.rank() - 1], host_keys());
    });
    if (world.size() > 1) prepare_routing();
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
    bucketed_.poison(device_);
    for (Landing& landing : landings_) landing.batch.poison(device_);
    poison(device_, positions_.view());
  }

  void step() override {
    if (world_.size() == 1) return search(queries_.view(), positions_.view());
    const SwappedCounts counts = sort_into_buckets();
    rounds_ = std::max<Index>(std::ssize(landings_), ceil_div(counts.most_arrivals, round_share_));
    travel({counts.outgoing, counts.incoming});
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

  void load(const KeyInput& input) {
    leaves_ = MirroredBuffer<Key>(device_, padded_keys(own_keys_.size()));
    input.load_keys(own_keys_.begin, host_keys());
    std::ranges::fill(leaves_.host().subspan(own_keys_.size()), largest_key);
    tree_ = make_key_tree(device_, leaves_.view());
    queries_ = MirroredBuffer<Key>(device_, own_queries_.size());
    input.load_queries(own_queries_.begin, queries_.host());
    positions_ = MirroredBuffer<Index>(device_, own_queries_.size());
  }

  /// Collective. The last key of each of `stretches` equal parts of every rank's keys.
  std::vector<Key> gather_stretch_ends(Index stretches) {
    std::vector<Key> own_ends(stretches, largest_key);
    for (Index stretch = 0; stretch < stretches && !own_keys_.empty(); ++stretch)
      own_ends[stretch] = host_keys()[BlockPartition(own_keys_.size(), stretches).range(stretch).end - 1];
    std::vector<Key> ends(stretches * world_.size());
    world_.gather_bytes(std::as_bytes(std::span(own_ends)), std::as_writable_bytes(std::span(ends)));
    return ends;
  }

  /// A query goes to the first rank whose last key is not below it, which among duplicates holds the first.
  /// One above all keys goes to the last rank or to an empty one; either answers with the number of keys.
  void prepare_routing() {
    const Index in_flight = rounds_in_flight(all_queries_, device_.kind(), world_.size());
    const int stretches = stretches_of_keys(in_flight, device_.kind(), world_.size());
    std::vector<Key> splitters = gather_stretch_ends(stretches);
    splitters.pop_back();
    world_.agree([&] {
      buckets_ = make_buckets(device_, {splitters, stretches}, own_queries_.size());
      bucketed_ = Batch(device_, own_queries_.size());
      count_swap_.emplace(world_);
      landings_.resize(in_flight);
      for (Landing& landing : landings_)
        landing.batch = Batch(device_, landing_size(round_share_, world_.size()));
    });
  }

  SwappedCounts sort_into_buckets() {
    const auto scatter = [&](Half half) {
      clock_.time("bucket", [&] { buckets_->scatter(queries_.view(), half, bucketed_.queries.view()); });
    };
    clock_.time("bucket", [&] { buckets_->count(queries_.view(), count_swap_->outgoing()); });
    return count_swap_->swap([&] { scatter(Half::first); }, [&] { scatter(Half::second); });
  }

  /// While one round is searched, later ones travel out and earlier ones back. The rank's own bucket fills
  /// the time before the first round arrives and after the last has left.
  void travel(BucketCounts counts) {
    const Index in_flight = std::ssize(landings_);
    const auto trip_of = [&](Index round) { return plan_round_trip(counts, world_.rank(), round, rounds_); };
    const auto send_out = [&](Index round) {
      Landing& landing = landings_[round % in_flight];
      landing.arrival =
          world_.start(trip_of(round).out, bucketed_.queries.view(), landing.batch.queries.view());
    };
    const Range own = plan_round_trip(counts, world_.rank(), 0, 1).own;
    const Index middle = own.begin + own.size() / 2;

    // The device gets work at once, since starting the other rounds takes the host a while.
    send_out(0);
    search_part(bucketed_, {own.begin, middle});
    for (Index round = 1; round < in_flight; ++round) send_out(round);
    for (Index round = 0; round < rounds_; ++round) {
      Landing& landing = landings_[round % in_flight];
      const RoundTrip trip = trip_of(round);
      world_.finish(std::move(landing.arrival));
      world_.finish(std::exchange(landing.departure, {}));
      search_part(landing.batch, {0, trip.arrivals});
      landing.departure = world_.start(trip.back, landing.batch.positions.view(), bucketed_.positions.view());
      if (round + in_flight < rounds_) send_out(round + in_flight);
    }
    search_part(bucketed_, {middle, own.end});
    for (Landing& landing : landings_) world_.finish(std::exchange(landing.departure, {}));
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
  Index round_share_;
  PhaseClock clock_;
  MirroredBuffer<Key> leaves_;
  MirroredBuffer<Key> queries_;
  MirroredBuffer<Index> positions_;
  std::unique_ptr<KeyTree> tree_;
  std::unique_ptr<Buckets> buckets_;
  std::optional<CountSwap> count_swap_;
  /// This rank's queries by their owners.
  Batch bucketed_;
  /// The rounds take them in turns.
  std::vector<Landing> landings_;
  Index rounds_ = 0;
};

}  // namespace

Index rounds_in_flight(Index queries, DeviceKind device, int ranks) {
  // Only the first round's way out and the last one's way back are exposed, but short rounds waste the link.
  constexpr Index most_in_flight = 3;
  constexpr Index fewest_in_message = 4096;
  const Index fewest_in_round = Index{1} << (device == DeviceKind::gpu ? 20 : 16);
  return std::clamp<Index>(ceil_div(queries, ranks) / std::max(fewest_in_round, fewest_in_message * ranks), 1,
                           most_in_flight);
}

MemoryNeed routed_search_memory(const KeyInput& input, const Layout& layout) {
  const int ranks = layout.ranks;
  const Index leaves = padded_keys(ceil_div(input.keys(), ranks));
  const Index queries = ceil_div(input.queries(), ranks);
  const Index landed = rounds_in_flight(input.queries(), layout.device, ranks) *
                       landing_size(round_share(input.queries(), layout.device, ranks), ranks);
  // A slot, a query and a position for each that is bucketed; a query and a position for each that lands.
  const double routing =
      ranks == 1 ? 0 : 8 * static_cast<double>(3 * queries + 2 * landed) + CountSwap::device_bytes(ranks);
  return {.device = 8 * static_cast<double>(TreeLayout(leaves).index_keys()) + routing,
          .mirrored = 8 * static_cast<double>(leaves + 2 * queries),
          .host = position_check_bytes(queries)};
}

std::unique_ptr<Instance> make_routed_search(const KeyInput& input, Communicator& world) {
  return std::make_unique<RoutedSearch>(input, world);
}

}  // namespace scalelab::keys

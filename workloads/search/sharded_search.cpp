#include "workloads/search/sharded_search.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/buffer.hpp"
#include "core/communicator.hpp"
#include "core/error.hpp"
#include "core/phase_clock.hpp"
#include "core/random.hpp"
#include "decomposition/merge_plan.hpp"
#include "decomposition/partition.hpp"
#include "kernels/search/gpu_layout.hpp"
#include "workloads/search/neighbour_check.hpp"
#include "workloads/shared_output.hpp"

namespace scalelab::search {
namespace {

/// Outside these magnitudes, squared distances overflow or vanish in float64, and all would tie.
constexpr double largest_value = 1e150;
constexpr double least_largest_value = 1e-140;

enum Source : std::uint8_t { base_source, query_source };

template <class Real>
void load_vectors(const SearchSetup& setup, Source source, Range rows, std::span<Real> values) {
  if (!setup.inputs.empty()) {
    open_array(setup.inputs[source])->read({rows, {0, setup.dim}}, values);
    return;
  }
  const RandomStream random(setup.seed, source);
#pragma omp parallel for schedule(static)
  for (Index i = 0; i < std::ssize(values); ++i) {
    values[i] = static_cast<Real>(random.centred(rows.begin * setup.dim + i));
  }
}

template <class Real>
double largest_magnitude(std::span<Real> values) {
  double largest = 0;
#pragma omp parallel for schedule(static) reduction(max : largest)
  for (Index i = 0; i < std::ssize(values); ++i) largest = std::max<double>(largest, std::abs(values[i]));
  return largest;
}

/// Whether the first rows show that a file holds more digits than `values`, which were read from it.
template <class Real>
bool was_rounded(const SearchSetup& setup, Source source, Range rows, std::span<Real> values) {
  if (setup.inputs.empty()) return false;
  rows.end = std::min(rows.end, rows.begin + ceil_div(Index{1} << 16, setup.dim));
  std::vector<double> unrounded(rows.size() * setup.dim);
  load_vectors(setup, source, rows, std::span(unrounded));
  return !std::equal(unrounded.begin(), unrounded.end(), values.begin());
}

template <class Real>
class ShardedSearch final : public Instance {
 public:
  ShardedSearch(SearchSetup setup, Communicator& world)
      : setup_(std::move(setup)),
        world_(world),
        device_(world.device()),
        shard_(shard_shape(setup_, world.size(), world.rank())),
        plan_(plan_merge(setup_.queries, world.size(), world.rank())),
        phases_(device_, {"scan", "merge"}) {
    for (const MergePlan::Round& round : plan_.rounds) exchanges_.push_back(round.exchange(setup_.k));
    world.agree([&] {
      base_ = MirroredBuffer<Real>(device_, shard_.ids.size() * setup_.dim);
      queries_ = MirroredBuffer<Real>(device_, setup_.queries * setup_.dim);
      lists_ = Buffer<Neighbour>(device_, setup_.queries * setup_.k);
      arrivals_ = Buffer<Neighbour>(device_, plan_.most_received() * setup_.k);
      answer_.resize(plan_.own.size() * setup_.k);
      nearest_ = make_nearest<Real>(device_, shard_);
      load_vectors(setup_, base_source, shard_.ids, base_.host());
      const std::span<Real> queries = queries_.host();
      load_vectors(setup_, query_source, {0, setup_.queries}, queries);
      input_was_rounded_ = was_rounded(setup_, base_source, shard_.ids, base_.host()) ||
                           was_rounded(setup_, query_source, {0, setup_.queries}, queries);
    });
    if (!setup_.inputs.empty()) require_usable_magnitudes();
  }

  void upload() override {
    base_.upload();
    queries_.upload();
  }

  bool build_index() override {
    nearest_->build(base_.view(), choose_frame<Real>(base_.host(), setup_.dim));
    return true;
  }

  void reset() override {
    poison(device_, lists_.view());
    poison(device_, arrivals_.view());
  }

  void step() override {
    nearest_->reset_counts();
    const auto max_over_shards = [&](View<double> values, const std::function<void()>& meanwhile) {
      Pending reduction = world_.start_reduction(values, Reduction::max);
      meanwhile();
      world_.finish(std::move(reduction));
    };
    phases_.time("scan", [&] { nearest_->search(queries_.view(), lists_.view(), max_over_shards); });
    for (std::size_t index = 0; index < plan_.rounds.size(); ++index) {
      const MergePlan::Round& round = plan_.rounds[index];
      world_.finish(world_.start(exchanges_[index], lists_.view(), arrivals_.view()));
      phases_.time("merge", [&] {
        nearest_->merge(lists_of(round.kept), arrivals_.view().first(round.received() * setup_.k));
      });
    }
  }

  std::map<std::string, double> take_phase_seconds() override { return phases_.take_seconds(); }

  void download() override { scalelab::download(device_, std::span(answer_), lists_of(plan_.own)); }

  Findings check() override {
    Findings findings = check_neighbours<Real>(
        setup_, {shard_.ids, base_.host(), plan_.own, queries_.host(), answer_}, world_);
    const SearchCounts counts = nearest_->counts();
    const double exact = world_.sum(static_cast<double>(counts.exact_distances));
    findings.details = {
        {"filter", nearest_->name()},
        {"exact_distances_per_query", fmt::format("{:.1f}", exact / static_cast<double>(setup_.queries))},
        {"rescans", fmt::format("{:.0f}", world_.sum(static_cast<double>(counts.rescans)))}};
    if (world_.max(input_was_rounded_ ? 1 : 0) > 0) {
      findings.details["input"] = "rounded to f32; precision f64 keeps all its digits";
    }
    return findings;
  }

  void write_output(const Path& path) override {
    std::vector<Index> ids(answer_.size());
    std::ranges::transform(answer_, ids.begin(), &Neighbour::id);
    write_npy_together<Index>(world_, path, setup_.queries, setup_.k, {plan_.own, {0, setup_.k}}, ids);
  }

 private:
  void require_usable_magnitudes() {
    const double in_base = world_.max(largest_magnitude(base_.host()));
    const double in_queries = largest_magnitude(queries_.host());
    const double largest = std::max(in_base, in_queries);
    world_.agree([&] {
      if (largest == 0 || (least_largest_value <= largest && largest <= largest_value)) return;
      throw InputError(fmt::format(
          "the largest value, in {}, is {:.3g}; squared distances fit float64 only when it is between {} and "
          "{}, so scale the vectors",
          setup_.inputs[in_base == largest ? base_source : query_source], largest, least_largest_value,
          largest_value));
    });
  }

  View<Neighbour> lists_of(Range queries) {
    return lists_.view().slice(queries.begin * setup_.k, queries.size() * setup_.k);
  }

  SearchSetup setup_;
  Communicator& world_;
  Device& device_;
  ShardShape shard_;
  MergePlan plan_;
  std::vector<Exchange> exchanges_;
  PhaseClock phases_;
  MirroredBuffer<Real> base_;
  MirroredBuffer<Real> queries_;
  Buffer<Neighbour> lists_;
  Buffer<Neighbour> arrivals_;
  std::vector<Neighbour> answer_;
  std::unique_ptr<Nearest<Real>> nearest_;
  bool input_was_rounded_ = false;
};

}  // namespace

ShardShape shard_shape(const SearchSetup& setup, int ranks, int rank) {
  const BlockPartition shards(setup.base, ranks);
  return {.ids = shards.range(rank),
          .dim = setup.dim,
          .k = setup.k,
          .queries = setup.queries,
          .shards = ranks,
          .largest_shard = shards.largest(),
          .quota = BlockPartition(setup.k, ranks).range(rank).size()};
}

MemoryNeed search_memory(const SearchSetup& setup, const Layout& layout) {
  const ShardShape shard = shard_shape(setup, layout.ranks, 0);
  const MergePlan plan = plan_merge(setup.queries, layout.ranks, 0);
  const auto lists = [&](Index count) {
    return static_cast<double>(count) * static_cast<double>(setup.k * bytes_of<Neighbour>);
  };
  const double kernel =
      layout.device == DeviceKind::gpu ? GpuLayout(shard).bytes() : cpu_nearest_bytes(shard, layout.threads);
  return {.device = kernel + lists(setup.queries + plan.most_received()),
          .mirrored = static_cast<double>(shard.ids.size() + setup.queries) *
                      static_cast<double>(setup.dim * element_bytes(setup.precision)),
          // The answer, and its ids on their way to a file.
          .host = 1.5 * lists(plan.own.size())};
}

std::unique_ptr<Instance> make_sharded_search(const SearchSetup& setup, Communicator& world) {
  if (setup.precision == Precision::f64) return std::make_unique<ShardedSearch<double>>(setup, world);
  return std::make_unique<ShardedSearch<float>>(setup, world);
}

}  // namespace scalelab::search

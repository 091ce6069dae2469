#include "backends/cuda/cuda_device.hpp"
#include "core/buffer.hpp"
#include "kernels/search/query_limits.cuh"
#include "kernels/search/refine_round.cuh"
#include "kernels/search/tensor_filter.cuh"

namespace scalelab::search {
namespace {

constexpr Index most_tiles_in_run = 20;
constexpr int packing_threads = 256;
/// So many products take the filter about a tenth of a millisecond, in which bounds can cross a cluster.
constexpr double products_while_sharing = 2e10;

template <class Real>
class GpuNearest final : public Nearest<Real> {
 public:
  GpuNearest(Device& device, const ShardShape& shape)
      : device_(CudaDevice::of(device)),
        shape_(shape),
        layout_(shape),
        rounds_(plan_rounds(shape)),
        order_(shape.ids.size()),
        centre_(device, shape.dim),
        packed_base_(device, packed_words(layout_.padded_rows)),
        biases_(device, layout_.padded_rows),
        packed_queries_(device, packed_words(layout_.batch)),
        squares_(device, layout_.batch),
        thresholds_(device, layout_.batch),
        bounds_(device, layout_.batch),
        candidate_slots_(device, layout_.batch * layout_.capacity),
        candidate_counts_(device, layout_.batch),
        counts_(device, 1) {
    reset_counts();
  }

  void build(View<const Real> base, const FilterFrame& frame) override {
    base_ = base.address();
    scale_ = frame.scale;
    upload(device_, centre_.view(), frame.centre);
    pack_base<<<packing_blocks(layout_.padded_rows), packing_threads, 0, device_.stream()>>>(
        packing(), base_, shape_.ids.size(), order_, packed_base_.view().address(), biases_.view().address());
    check_launch("pack_base");
  }

  void search(View<const Real> queries, View<Neighbour> lists,
              const MaxOverShards& max_over_shards) override {
    const Index count = queries.size() / shape_.dim;
    const Index batches = ceil_div(count, layout_.batch);
    for (Index batch = 0; batch < batches; ++batch) {
      const Range part{count * batch / batches, count * (batch + 1) / batches};
      search_batch(queries.address() + part.begin * shape_.dim, part.size(),
                   lists.slice(part.begin * shape_.k, part.size() * shape_.k).address(), max_over_shards);
    }
  }

  void merge(View<Neighbour> lists, View<const Neighbour> others) override {
    const Index sets = sets_to_merge(lists, others);
    if (sets == 0) return;
    merge_lists<<<narrow<int>(lists.size() / shape_.k), list_threads, 3 * shape_.k * sizeof(Neighbour),
                  device_.stream()>>>(lists.address(), others.address(), narrow<int>(sets),
                                      narrow<int>(shape_.k));
    check_launch("merge_lists");
  }

  void reset_counts() override { fill_zero(device_, counts_.view()); }
  SearchCounts counts() override { return download(device_, counts_.view())[0]; }

  std::string name() const override {
    cudaFuncAttributes compiled{};
    check_cuda(cudaFuncGetAttributes(&compiled, pick_passing), "asking how the filter was compiled");
    return compiled.ptxVersion >= 75 ? "f16 on tensor cores" : "f16 on CUDA cores";
  }

 private:
  Index packed_words(Index vectors) const { return vectors / tile_vectors * layout_.steps * step_words; }
  static int packing_blocks(Index vectors) { return narrow<int>(vectors / (packing_threads / warp_lanes)); }
  FilterBound bound() const { return {f16_filter, shape_.dim, scale_}; }
  Packing packing() { return {centre_.view().address(), scale_, bound(), shape_.dim, layout_.steps}; }
  Candidates candidates() {
    return {candidate_slots_.view().address(), candidate_counts_.view().address(),
            narrow<int>(layout_.capacity)};
  }

  QueryLimits limits() {
    return {.filter = bound(),
            .squares = squares_.view().address(),
            .thresholds = thresholds_.view().address(),
            .bounds = bounds_.view().address(),
            .k = narrow<int>(shape_.k),
            .quota = narrow<int>(shape_.quota)};
  }
  static int bound_blocks(Index count) { return narrow<int>(ceil_div(count, bound_threads)); }

  void search_batch(const Real* queries, Index count, Neighbour* lists,
                    const MaxOverShards& max_over_shards) {
    pack_queries<<<packing_blocks(round_up(count, tile_vectors)), packing_threads, 0, device_.stream()>>>(
        packing(), queries, count, packed_queries_.view().address(), squares_.view().address(),
        thresholds_.view().address());
    check_launch("pack_queries");

    for (const Round& round : rounds_) {
      if (round.pick == Pick::best_of_runs) {
        sample(count, round);
        continue;
      }
      if (round.pick == Pick::passing) {
        const Index done = round.shares_bounds ? share_bounds(count, round, lists, max_over_shards) : 0;
        pick_passing_in(count, round, {done, tiles_of(round)});
      }
      refine(queries, count, round, lists);
    }
  }

  void sample(Index count, const Round& round) {
    const TileProduct product = product_of(count, round, {0, tiles_of(round)});
    pick_best_of_runs<<<filter_blocks(product), filter_threads, 0, device_.stream()>>>(product, candidates());
    check_launch("pick_best_of_runs");
    weigh_sample<<<narrow<int>(count), sample_threads, 0, device_.stream()>>>(limits(), candidates(),
                                                                              product.runs(), product.biases);
    check_launch("weigh_sample");
  }

  /// While the bounds travel, the round begins with the shard's own thresholds. Returns the tiles done.
  Index share_bounds(Index count, const Round& round, const Neighbour* lists,
                     const MaxOverShards& max_over_shards) {
    // Before the first list, the sample has left the bounds.
    if (round.positions.begin > 0) {
      take_bounds_from_lists<<<bound_blocks(count), bound_threads, 0, device_.stream()>>>(limits(), count,
                                                                                          lists);
      check_launch("take_bounds_from_lists");
    }
    const auto tile_products = static_cast<double>(count * tile_vectors * layout_.steps * step_components);
    const Index ahead = std::min(tiles_of(round), static_cast<Index>(products_while_sharing / tile_products));
    max_over_shards(bounds_.view().first(count), [&] { pick_passing_in(count, round, {0, ahead}); });
    tighten_thresholds<<<bound_blocks(count), bound_threads, 0, device_.stream()>>>(limits(), count);
    check_launch("tighten_thresholds");
    return ahead;
  }

  void pick_passing_in(Index count, const Round& round, Range tiles) {
    if (tiles.empty()) return;
    const TileProduct product = product_of(count, round, tiles);
    pick_passing<<<filter_blocks(product), filter_threads, 0, device_.stream()>>>(
        product, thresholds_.view().address(), candidates());
    check_launch("pick_passing");
  }

  static Index tiles_of(const Round& round) { return ceil_div(round.positions.size(), tile_vectors); }

  static int filter_blocks(const TileProduct& product) {
    return narrow<int>(ceil_div(Index{product.query_tiles} * product.runs() * warp_lanes, filter_threads));
  }

  Index tiles_in_run(Index query_tiles, Index base_tiles, Pick pick) const {
    // All runs take as long, so they come in waves, and the last wave should be full.
    const Index wave = Index{resident_filter_blocks} * filter_threads / warp_lanes *
                       device_.properties().multiProcessorCount;
    const Index waves = ceil_div(query_tiles * base_tiles, wave * most_tiles_in_run);
    const Index tiles = ceil_div(base_tiles, std::max<Index>(1, waves * wave / query_tiles));
    if (pick == Pick::passing) return tiles;
    return std::max(std::min(tiles, base_tiles / fewest_runs(shape_.k)), ceil_div(base_tiles, most_runs));
  }

  /// `tiles` count from the round's first.
  TileProduct product_of(Index count, const Round& round, Range tiles) {
    const Index query_tiles = ceil_div(count, tile_vectors);
    return {.queries = packed_queries_.view().address(),
            .query_tiles = narrow<int>(query_tiles),
            .base = packed_base_.view().address() + packed_words(round.positions.begin),
            .biases = biases_.view().address() + round.positions.begin,
            .begin_tile = narrow<int>(tiles.begin),
            .end_tile = narrow<int>(tiles.end),
            .tiles_in_run = narrow<int>(tiles_in_run(query_tiles, tiles.size(), round.pick)),
            .steps = narrow<int>(layout_.steps)};
  }

  void refine(const Real* queries, Index count, const Round& round, Neighbour* lists) {
    const RefineRound<Real> task{.base = base_,
                                 .biases = biases_.view().address(),
                                 .shape = shape_,
                                 .order = order_,
                                 .round = round,
                                 .queries = queries,
                                 .squares = squares_.view().address(),
                                 .bound = bound(),
                                 .thresholds = thresholds_.view().address(),
                                 .lists = lists,
                                 .counts = counts_.view().address()};
    refine_round<<<narrow<int>(count), list_threads, task.shared_bytes(), device_.stream()>>>(task,
                                                                                              candidates());
    check_launch("refine_round");
  }

  CudaDevice& device_;
  ShardShape shape_;
  GpuLayout layout_;
  std::vector<Round> rounds_;
  ScanOrder order_;
  Buffer<double> centre_;
  Buffer<uint4> packed_base_;
  Buffer<float> biases_;
  Buffer<uint4> packed_queries_;
  Buffer<double> squares_;
  Buffer<float> thresholds_;
  Buffer<double> bounds_;
  Buffer<ScoredPosition> candidate_slots_;
  Buffer<int> candidate_counts_;
  Buffer<SearchCounts> counts_;
  const Real* base_ = nullptr;
  double scale_ = 1;
};

}  // namespace

template <class Real>
std::unique_ptr<Nearest<Real>> make_gpu_nearest(Device& device, const ShardShape& shape) {
  return std::make_unique<GpuNearest<Real>>(device, shape);
}

template std::unique_ptr<Nearest<float>> make_gpu_nearest(Device&, const ShardShape&);
template std::unique_ptr<Nearest<double>> make_gpu_nearest(Device&, const ShardShape&);

}  // namespace scalelab::search

#include "backends/cuda/cuda_device.hpp"
#include "core/buffer.hpp"
#include "kernels/search/refine_round.cuh"
#include "kernels/search/tensor_filter.cuh"

namespace scalelab::search {
namespace {

constexpr Index most_tiles_in_run = 20;
constexpr int packing_threads = 256;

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

  void search(View<const Real> queries, View<Neighbour> lists) override {
    const Index count = queries.size() / shape_.dim;
    const Index batches = ceil_div(count, layout_.batch);
    for (Index batch = 0; batch < batches; ++batch) {
      const Range part{count * batch / batches, count * (batch + 1) / batches};
      search_batch(queries.address() + part.begin * shape_.dim, part.size(),
                   lists.slice(part.begin * shape_.k, part.size() * shape_.k).address());
    }
  }

  void merge(View<Neighbour> lists, View<const Neighbour> others) override {
    require_same_size(lists.size(), others.size());
    if (lists.empty()) return;
    merge_lists<<<narrow<int>(lists.size() / shape_.k), list_threads, list_bytes(), device_.stream()>>>(
        lists.address(), others.address(), narrow<int>(shape_.k));
    check_launch("merge_lists");
  }

  Index efficient_queries() const override { return 4096; }
  void reset_counts() override { fill_zero(device_, counts_.view()); }
  SearchCounts counts() override { return download(device_, counts_.view())[0]; }

  std::string name() const override {
    cudaFuncAttributes compiled{};
    check_cuda(cudaFuncGetAttributes(&compiled, pick_passing), "asking how the filter was compiled");
    return compiled.ptxVersion >= 75 ? "f16 on tensor cores" : "f16 on CUDA cores";
  }

 private:
  Index packed_words(Index vectors) const { return vectors / tile_vectors * layout_.steps * step_words; }
  std::size_t list_bytes() const { return 2 * shape_.k * sizeof(Neighbour); }
  static int packing_blocks(Index vectors) { return narrow<int>(vectors / (packing_threads / warp_lanes)); }
  FilterBound bound() const { return {f16_filter, shape_.dim, scale_}; }
  Packing packing() { return {centre_.view().address(), scale_, bound(), shape_.dim, layout_.steps}; }
  Candidates candidates() {
    return {candidate_slots_.view().address(), candidate_counts_.view().address(),
            narrow<int>(layout_.capacity)};
  }

  void search_batch(const Real* queries, Index count, Neighbour* lists) {
    pack_queries<<<packing_blocks(round_up(count, tile_vectors)), packing_threads, 0, device_.stream()>>>(
        packing(), queries, count, packed_queries_.view().address(), squares_.view().address(),
        thresholds_.view().address());
    check_launch("pack_queries");

    for (const Round& round : rounds_) {
      if (round.pick != Pick::all) pick_candidates(count, round);
      refine(queries, count, round, lists);
    }
  }

  Index tiles_in_run(Index query_tiles, Index base_tiles, Pick pick) const {
    // All runs take as long, so they come in waves, and the last wave should be full.
    const Index wave = Index{resident_filter_blocks} * filter_threads / warp_lanes *
                       device_.properties().multiProcessorCount;
    const Index waves = ceil_div(query_tiles * base_tiles, wave * most_tiles_in_run);
    const Index tiles = ceil_div(base_tiles, std::max<Index>(1, waves * wave / query_tiles));
    if (pick == Pick::passing) return tiles;
    return std::max(std::min(tiles, base_tiles / fewest_runs(shape_.k)),
                    ceil_div(base_tiles, sifted_at_once));
  }

  void pick_candidates(Index count, const Round& round) {
    const Index query_tiles = ceil_div(count, tile_vectors);
    const Index base_tiles = ceil_div(round.positions.size(), tile_vectors);
    const TileProduct product{.queries = packed_queries_.view().address(),
                              .query_tiles = narrow<int>(query_tiles),
                              .base = packed_base_.view().address() + packed_words(round.positions.begin),
                              .biases = biases_.view().address() + round.positions.begin,
                              .base_tiles = narrow<int>(base_tiles),
                              .tiles_in_run = narrow<int>(tiles_in_run(query_tiles, base_tiles, round.pick)),
                              .steps = narrow<int>(layout_.steps)};
    const int blocks = narrow<int>(ceil_div(query_tiles * product.runs() * warp_lanes, filter_threads));
    if (round.pick == Pick::passing) {
      pick_passing<<<blocks, filter_threads, 0, device_.stream()>>>(product, thresholds_.view().address(),
                                                                    candidates());
    } else {
      pick_best_of_runs<<<blocks, filter_threads, 0, device_.stream()>>>(product, candidates());
    }
    check_launch("the filter");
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

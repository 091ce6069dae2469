#include <omp.h>

#include "core/buffer.hpp"
#include "kernels/search/filter_bound.hpp"
#include "kernels/search/nearest.hpp"
#include "kernels/search/panel_filter.hpp"
#include "kernels/search/selection.hpp"

namespace scalelab::search {
namespace {

/// With fewer groups than this to a pass over the shard, memory is slower than the arithmetic.
constexpr Index fewest_block_groups = 4;

/// The most queries in a *block*, which stays in a core's L2 cache while the shard streams past.
Index block_queries(const ShardShape& shape) {
  constexpr Index cached_floats = 48 * 1024;
  const Index groups =
      std::clamp<Index>(cached_floats / (group_queries * shape.dim), fewest_block_groups, 32);
  return std::min(groups * group_queries, round_up(std::max<Index>(shape.queries, 1), group_queries));
}

/// One thread's memory for one block.
struct BlockScratch {
  Buffer<float> queries;
  Buffer<double> squares;
  Buffer<float> thresholds;
  Buffer<Hit> hits;
  Buffer<Shortlist> shortlists;
  Buffer<float> floors;
  Buffer<Candidate> candidates;
  Buffer<Pool> pools;
  Buffer<Neighbour> pool_entries;

  BlockScratch(Device& device, const ShardShape& shape, Index block)
      : queries(device, block * shape.dim),
        squares(device, block),
        thresholds(device, block),
        hits(device, block * panel_vectors),
        shortlists(device, block),
        floors(device, block * Greatest::capacity(shape.k)),
        candidates(device, block * Shortlist::capacity(shape.k)),
        pools(device, block),
        pool_entries(device, block * Pool::capacity(shape.k)) {}
};

/// Counts what each list gives, then merges from the back, which needs no third list.
void merge_list(Neighbour* list, const Neighbour* other, Index k) {
  Index own = 0;
  Index taken = 0;
  while (own + taken < k) ++(other[taken] < list[own] ? taken : own);
  for (Index to = k - 1; taken > 0; --to) {
    list[to] = own > 0 && other[taken - 1] < list[own - 1] ? list[--own] : other[--taken];
  }
}

template <class Real>
class CpuNearest final : public Nearest<Real> {
 public:
  CpuNearest(Device& device, const ShardShape& shape)
      : shape_(shape),
        order_(shape.ids.size()),
        panels_(ceil_div(shape.ids.size(), panel_vectors)),
        block_(block_queries(shape)),
        threads_(omp_get_max_threads()),
        packed_(device, panels_ * panel_vectors * shape.dim),
        biases_(device, panels_ * panel_vectors) {
    for (int thread = 0; thread < threads_; ++thread) scratch_.emplace_back(device, shape, block_);
  }

  void build(View<const Real> base, const FilterFrame& frame) override {
    base_ = base.address();
    frame_ = frame;
    bound_ = FilterBound(f32_filter, shape_.dim, frame.scale);
    float* const packed = packed_.view().address();
    float* const biases = biases_.view().address();
#pragma omp parallel for schedule(static) num_threads(threads_)
    for (Index position = 0; position < panels_ * panel_vectors; ++position) {
      const bool is_padding = position >= shape_.ids.size();
      const Real* vector = is_padding ? nullptr : base_ + order_.row_at(position) * shape_.dim;
      const double square = pack(vector, position, panel_vectors, packed);
      biases[position] = is_padding ? FilterBound::padding_bias : bound_.bias(square);
    }
  }

  /// Its thresholds rise with every panel, so it has no rounds between which shards could share bounds.
  void search(View<const Real> queries, View<Neighbour> lists,
              const MaxOverShards& /*max_over_shards*/) override {
    const Index count = queries.size() / shape_.dim;
    if (count == 0) return;
    const Index groups = ceil_div(count, group_queries);
    // Threads share out the queries, and the shard too when the queries are few.
    Index teams = std::clamp<Index>(groups / fewest_block_groups, 1, threads_);
    while (threads_ % teams != 0) --teams;
    const Index slices = threads_ / teams;
    const Index blocks = round_up(ceil_div(count, block_), teams);
    if (slices > 1) std::fill_n(lists.address(), lists.size(), no_neighbour());

    Index exact = 0;
#pragma omp parallel for collapse(2) schedule(dynamic) num_threads(threads_) reduction(+ : exact)
    for (Index block = 0; block < blocks; ++block) {
      for (Index slice = 0; slice < slices; ++slice) {
        const Index first = groups * block / blocks * group_queries;
        const Index size = std::min(count, groups * (block + 1) / blocks * group_queries) - first;
        BlockScratch& scratch = scratch_[omp_get_thread_num()];
        exact += scan(queries.address() + first * shape_.dim, size,
                      {panels_ * slice / slices, panels_ * (slice + 1) / slices}, scratch);
        deliver(scratch.pools.view().address(), size, lists.address() + first * shape_.k, slices > 1);
      }
    }
    counts_.exact_distances += exact;
  }

  void merge(View<Neighbour> lists, View<const Neighbour> others) override {
    const Index sets = sets_to_merge(lists, others);
#pragma omp parallel for schedule(static) num_threads(threads_)
    for (Index first = 0; first < lists.size(); first += shape_.k) {
      for (Index set = 0; set < sets; ++set)
        merge_list(lists.address() + first, others.address() + set * lists.size() + first, shape_.k);
    }
  }

  void reset_counts() override { counts_ = {}; }
  SearchCounts counts() override { return counts_; }
  std::string name() const override { return std::string("f32 on ") + panel_filter_target() + " vectors"; }

 private:
  /// Stores a vector, or zeros for null, as number `index` of runs `width` wide. Returns its square.
  double pack(const Real* vector, Index index, Index width, float* packed) const {
    const auto framed = [&](Index j) { return (vector[j] - frame_.centre[j]) * frame_.scale; };
    double square = 0;
    if (vector != nullptr) {
#pragma omp simd reduction(+ : square)
      for (Index j = 0; j < shape_.dim; ++j) square += framed(j) * framed(j);
    }
    const bool is_kept = vector != nullptr && bound_.covers(square);
    float* const to = packed + index / width * width * shape_.dim + index % width;
    for (Index j = 0; j < shape_.dim; ++j) to[j * width] = is_kept ? static_cast<float>(framed(j)) : 0;
    return square;
  }

  /// Fills the pools of a block from some panels. Returns the number of exact distances. The hits of a panel
  /// are taken before the next panel, so they cannot overflow.
  Index scan(const Real* queries, Index count, Range panels, BlockScratch& scratch) {
    const Index dim = shape_.dim;
    const Index k = shape_.k;
    float* const packed_queries = scratch.queries.view().address();
    double* const squares = scratch.squares.view().address();
    float* const thresholds = scratch.thresholds.view().address();
    Hit* const hits = scratch.hits.view().address();
    Shortlist* const shortlists = scratch.shortlists.view().address();
    Pool* const pools = scratch.pools.view().address();
    const Index groups = ceil_div(count, group_queries);
    for (Index q = 0; q < count; ++q) {
      shortlists[q] = {{scratch.floors.view().address() + q * Greatest::capacity(k), k},
                       scratch.candidates.view().address() + q * Shortlist::capacity(k)};
      pools[q] = {scratch.pool_entries.view().address() + q * Pool::capacity(k), 0, no_neighbour()};
    }
    for (Index q = 0; q < groups * group_queries; ++q) {
      squares[q] = pack(q < count ? queries + q * dim : nullptr, q, group_queries, packed_queries);
      thresholds[q] =
          q < count ? bound_.threshold(squares[q], no_neighbour().distance) : FilterBound::padding_threshold;
    }

    const auto panel_at = [&](Index panel) { return packed_.view().address() + panel * panel_vectors * dim; };
    Index exact = 0;
    const auto settle = [&](Index q) {
      exact += shortlists[q].size;
      measure(queries + q * dim, shortlists[q].take(), pools[q]);
      thresholds[q] = std::max(thresholds[q], bound_.threshold(squares[q], pools[q].limit.distance));
    };
    for (Index panel = panels.begin; panel < panels.end; ++panel) {
      const PanelTask task{.dim = dim,
                           .panel = panel_at(panel),
                           .biases = biases_.view().address() + panel * panel_vectors,
                           .next_panel = panel_at(std::min(panel + 1, panels.end - 1)),
                           .groups = groups,
                           .queries = packed_queries,
                           .thresholds = thresholds};
      for (const Hit& hit : std::span(hits, filter_panel(task, hits))) {
        float& threshold = thresholds[hit.query];
        if (hit.score < threshold) continue;
        Shortlist& shortlist = shortlists[hit.query];
        shortlist.entries[shortlist.size++] = {
            panel * panel_vectors + hit.vector, hit.score,
            bound_.floor(hit.score, task.biases[hit.vector], squares[hit.query])};
        if (!shortlist.has_a_batch(k)) continue;
        threshold = std::max(threshold, shortlist.offer_floors());
        if (shortlist.size < Shortlist::capacity(k)) continue;
        shortlist.drop_below(threshold);
        // The filter cannot tell that many apart.
        if (4 * shortlist.size > 3 * Shortlist::capacity(k)) settle(hit.query);
      }
    }
    for (Index q = 0; q < count; ++q) {
      shortlists[q].drop_below(std::max(thresholds[q], shortlists[q].offer_floors()));
      settle(q);
    }
    return exact;
  }

  /// Offers their exact distances to a pool.
  void measure(const Real* query, std::span<const Candidate> candidates, Pool& pool) const {
    const Index dim = shape_.dim;
    constexpr Index per_line = 64 / sizeof(Real);
    Index row = candidates.empty() ? 0 : order_.row_at(candidates[0].position);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const Index next = order_.row_at(candidates[std::min(i + 1, candidates.size() - 1)].position);
      for (Index j = 0; j < dim; j += per_line) __builtin_prefetch(base_ + next * dim + j);
      pool.offer({squared_distance(base_ + row * dim, query, dim), shape_.ids.begin + row}, shape_.k);
      row = next;
    }
  }

  void deliver(const Pool* pools, Index count, Neighbour* lists, bool is_shared) const {
    const Index k = shape_.k;
    for (Index q = 0; q < count; ++q) {
      pools[q].finish(k);
      if (is_shared) {
#pragma omp critical(search_lists)
        merge_list(lists + q * k, pools[q].entries, k);
      } else {
        std::copy_n(pools[q].entries, k, lists + q * k);
      }
    }
  }

  ShardShape shape_;
  ScanOrder order_;
  Index panels_;
  Index block_;
  int threads_;
  Buffer<float> packed_;
  Buffer<float> biases_;
  std::vector<BlockScratch> scratch_;
  const Real* base_ = nullptr;
  FilterFrame frame_;
  FilterBound bound_{f32_filter, 1, 1};
  SearchCounts counts_;
};

}  // namespace

double cpu_nearest_bytes(const ShardShape& shape, int threads) {
  const Index per_query = 4 * shape.dim + 12 + panel_vectors * bytes_of<Hit> + bytes_of<Shortlist> +
                          4 * Greatest::capacity(shape.k) +
                          Shortlist::capacity(shape.k) * bytes_of<Candidate> + bytes_of<Pool> +
                          Pool::capacity(shape.k) * bytes_of<Neighbour>;
  return 4 * static_cast<double>(round_up(shape.ids.size(), panel_vectors)) *
             static_cast<double>(shape.dim + 1) +
         static_cast<double>(threads * block_queries(shape)) * static_cast<double>(per_query);
}

template <class Real>
std::unique_ptr<Nearest<Real>> make_cpu_nearest(Device& device, const ShardShape& shape) {
  return std::make_unique<CpuNearest<Real>>(device, shape);
}

template std::unique_ptr<Nearest<float>> make_cpu_nearest(Device&, const ShardShape&);
template std::unique_ptr<Nearest<double>> make_cpu_nearest(Device&, const ShardShape&);

}  // namespace scalelab::search

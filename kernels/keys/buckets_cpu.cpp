#include <omp.h>

#include "core/buffer.hpp"
#include "kernels/keys/buckets.hpp"

namespace scalelab::keys {
namespace {

/// A counting sort in which each thread has its own two parts of the queries, and of every bin: one for
/// each half.
class CpuBuckets final : public Buckets {
 public:
  CpuBuckets(Device& device, const Binning& binning, Index queries)
      : splitters_(binning.splitters.begin(), binning.splitters.end()),
        buckets_(binning.buckets()),
        bins_in_bucket_(binning.bins_in_bucket),
        parts_(Index{2} * omp_get_max_threads()),
        counters_(parts_ * counter_stride()),
        slots_(device, queries) {}

  void count(View<const Key> queries, View<double> sizes) override {
    require_same_size(slots_.size(), queries.size());
    require_same_size(buckets_, sizes.size());
    std::ranges::fill(counters_, 0);
#pragma omp parallel for schedule(static)
    for (Index part = 0; part < parts_; ++part) count_part(part, queries.address());
    turn_counts_into_slots(sizes.address());
  }

  void scatter(View<const Key> queries, Half half, View<Key> sorted) override {
    require_same_size(slots_.size(), queries.size());
    require_same_size(slots_.size(), sorted.size());
#pragma omp parallel for schedule(static)
    for (Index part = half == Half::first ? 0 : 1; part < parts_; part += 2)
      scatter_part(part, queries.address(), sorted.address());
  }

  void unsort(View<const Index> sorted, View<Index> answers) override {
    require_same_size(slots_.size(), sorted.size());
    require_same_size(slots_.size(), answers.size());
    const Index* slots = slots_.view().address();
#pragma omp parallel for schedule(static)
    for (Index i = 0; i < answers.size(); ++i) answers.address()[i] = sorted.address()[slots[i]];
  }

 private:
  /// The stride leaves a gap, so that no two threads count in one cache line.
  Index counter_stride() const { return buckets_ * bins_in_bucket_ + 16; }

  Range queries_of(Index part) const {
    const Index each = ceil_div(slots_.size(), parts_);
    return intersect({part * each, (part + 1) * each}, {0, slots_.size()});
  }

  void count_part(Index part, const Key* queries) {
    constexpr Index group = 4;
    Index* counts = &counters_[part * counter_stride()];
    const Range mine = queries_of(part);
    Index first = mine.begin;
    for (; first + group <= mine.end; first += group) count_group<group>(queries, first, counts);
    for (; first < mine.end; ++first) count_group<1>(queries, first, counts);
  }

  /// Leaves each query's bin in its slot.
  template <std::size_t n>
  void count_group(const Key* queries, Index first, Index* counts) {
    std::array<Key, n> group{};
    std::copy_n(queries + first, n, group.begin());
    Index* slot = slots_.view().address() + first;
    for (const int bin : bins_of(group, splitters_.data(), static_cast<int>(splitters_.size()))) {
      *slot++ = bin;
      ++counts[bin];
    }
  }

  void turn_counts_into_slots(double* sizes) {
    Index next = 0;
    for (Index bucket = 0; bucket < buckets_; ++bucket) {
      const Index begin = next;
      for (Index bin = bucket * bins_in_bucket_; bin < (bucket + 1) * bins_in_bucket_; ++bin) {
        for (Index part = 0; part < parts_; ++part) {
          const Index count = std::exchange(counters_[part * counter_stride() + bin], next);
          next += count;
        }
      }
      sizes[bucket] = static_cast<double>(next - begin);
    }
  }

  void scatter_part(Index part, const Key* queries, Key* sorted) {
    Index* next_slots = &counters_[part * counter_stride()];
    Index* slots = slots_.view().address();
    const Range mine = queries_of(part);
    for (Index i = mine.begin; i < mine.end; ++i) {
      const Index slot = next_slots[slots[i]]++;
      slots[i] = slot;
      sorted[slot] = queries[i];
    }
  }

  std::vector<Key> splitters_;
  Index buckets_;
  Index bins_in_bucket_;
  Index parts_;
  /// There is a counter for each part and bin.
  std::vector<Index> counters_;
  /// Where each query went.
  Buffer<Index> slots_;
};

}  // namespace

std::unique_ptr<Buckets> make_cpu_buckets(Device& device, const Binning& binning, Index queries) {
  return std::make_unique<CpuBuckets>(device, binning, queries);
}

}  // namespace scalelab::keys

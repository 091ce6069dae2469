#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "core/growing_buffer.hpp"
#include "kernels/lj/atom_rules.hpp"

namespace scalelab::lj {

/// The loops of KernelsOn, with OpenMP.
class HostLoops {
 public:
  explicit HostLoops(Device& device) : device_(device), keys_(device), order_(device) {}

  std::unique_ptr<Stopwatch> make_stopwatch() { return device_.make_stopwatch(); }

  template <class Rule>
  void for_each(Index count, Rule rule) const {
#pragma omp parallel for schedule(static) firstprivate(rule) if (count > worth_threads)
    for (Index i = 0; i < count; ++i) rule(i);
  }

  template <class Move, class Pack>
  void drift(Index atoms, Move move, Index ghosts, const Pack& pack) {
    float most = 0;
#pragma omp parallel for schedule(static) firstprivate(move) reduction(max : most) if (atoms > worth_threads)
    for (Index i = 0; i < atoms; ++i) most = std::max(most, move(i));
    for_each(ghosts, pack);
    motion_ = most;
  }
  View<float> motion() { return {&motion_, 1}; }
  void post_motion() { posted_motion_ = motion_; }
  float take_motion() const { return posted_motion_; }

  template <class Real>
  void select(Router<Real> router, Range candidates, GrowingBuffer<Pick>& picks, std::span<Index> counts) {
    outer_.clear();
    for (Index slot = candidates.begin; slot < candidates.end; ++slot) {
      if (!router.core.contains(router.positions[slot].at)) outer_.push_back(static_cast<Slot>(slot));
    }
    const Index routes = router.route_count;
    found_.resize(std::max(found_.size(), counts.size()));
#pragma omp parallel for schedule(dynamic) \
    firstprivate(router) if (routes * std::ssize(outer_) > worth_threads)
    for (Index route = 0; route < routes; ++route) {
      std::vector<Pick> found = std::move(found_[route]);  // Neighbouring vectors share a cache line.
      found.clear();
      const Region<Real> region = router.routes[route].region;
      for (const Slot slot : outer_) {
        if (region.contains(router.positions[slot].at))
          found.push_back({slot, static_cast<std::uint32_t>(route)});
      }
      counts[route] = std::ssize(found);
      found_[route] = std::move(found);
    }
    Pick* next = picks.resize(std::reduce(counts.begin(), counts.end())).address();
    for (Index route = 0; route < routes; ++route) next = std::ranges::copy(found_[route], next).out;
  }

  /// This is a counting sort. The keys come nearly in order, so both serial passes stream.
  template <class KeyOf, class Put>
  void sort(Index count, const KeyOf& key_of, View<Slot> starts, const Put& put) {
    std::uint32_t* key = keys_.resize(count).address();
    Slot* order = order_.resize(count).address();
    Slot* start = starts.address();
    for_each(count, [=](Index i) { key[i] = key_of(i); });
    std::fill_n(start, starts.size(), 0);
    for (Index i = 0; i < count; ++i) ++start[key[i]];
    std::partial_sum(start, start + starts.size(), start);
    for (Index i = count - 1; i >= 0; --i) order[--start[key[i]]] = static_cast<Slot>(i);
    for_each(count, [=](Index place) { put(place, order[place]); });
  }

 private:
  static constexpr Index worth_threads = 2048;

  Device& device_;
  float motion_ = 0;
  float posted_motion_ = 0;
  std::vector<Slot> outer_;
  std::vector<std::vector<Pick>> found_;
  GrowingBuffer<std::uint32_t> keys_;
  GrowingBuffer<Slot> order_;
};

}  // namespace scalelab::lj

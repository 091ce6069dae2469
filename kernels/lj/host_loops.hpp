#pragma once

#include <algorithm>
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

  SortedAtoms count(const CountSorted& rule) {
    SortedAtoms counts = rule();
    return download(device_, View<SortedAtoms>{&counts, 1}).front();
  }

  template <class Move, class Pack>
  void drift(Index atoms, Move move, Index ghosts, const Pack& pack, bool keeps_motion) {
    float most = keeps_motion ? motion_ : 0;
#pragma omp parallel for schedule(static) firstprivate(move) reduction(max : most) if (atoms > worth_threads)
    for (Index i = 0; i < atoms; ++i) most = std::max(most, move(i));
    for_each(ghosts, pack);
    motion_ = most;
  }
  View<float> motion() { return {&motion_, 1}; }
  void post_motion() { posted_motion_ = motion_; }
  float take_motion() const { return posted_motion_; }

  /// Threads search pieces of the candidates. A counting sort of their picks then orders them by route.
  template <class Real>
  void select(Router<Real> router, Range candidates, GrowingBuffer<Pick>& picks, std::span<Index> counts) {
    const Index pieces = ceil_div(candidates.size(), worth_threads);
    found_.resize(std::max(std::ssize(found_), pieces));
#pragma omp parallel for schedule(static, 1) firstprivate(router) if (pieces > 1)
    for (Index piece = 0; piece < pieces; ++piece) {
      std::vector<Pick> found = std::move(found_[piece]);  // Neighbouring vectors share a cache line.
      found.clear();
      const Index first = candidates.begin + piece * worth_threads;
      for (Index slot = first; slot < std::min(first + worth_threads, candidates.end); ++slot) {
        router.for_each_route_of(slot, [&](std::uint32_t route) {
          found.push_back({static_cast<Slot>(slot), route});
        });
      }
      found_[piece] = std::move(found);
    }

    const auto all_found = std::span(found_).first(pieces);
    std::ranges::fill(counts, 0);
    for (const std::vector<Pick>& found : all_found) {
      for (const Pick pick : found) ++counts[pick.route];
    }
    std::vector<Index> next(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), next.begin(), Index{0});
    Pick* ordered = picks.resize(std::reduce(counts.begin(), counts.end())).address();
    for (const std::vector<Pick>& found : all_found) {
      for (const Pick pick : found) ordered[next[pick.route]++] = pick;
    }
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
  std::vector<std::vector<Pick>> found_;
  GrowingBuffer<std::uint32_t> keys_;
  GrowingBuffer<Slot> order_;
};

}  // namespace scalelab::lj

#pragma once

#include "kernels/nbody_tree/octree_moments.hpp"

// The `Team` and `Loops` of kernels/nbody_tree/tree_kernels.hpp on one thread, so that the host can make a
// tree of any shape.

namespace scalelab::nbody {

struct SerialTeam {
  template <class Work>
  static void once(Work work) {
    work();
  }

  template <class Work>
  static void for_each(Index count, Work work) {
    for (Index k = 0; k < count; ++k) work(k);
  }

  template <class Work>
  static void share_each(Index count, Work work) {
    for (Index k = 0; k < count; ++k) work(k, OneLane{});
  }

  template <class Find, class Put>
  static auto expand(Index count, Find find, Put put) {
    decltype(find(0).count) total{};
    for (Index k = 0; k < count; ++k) {
      const auto found = find(k);
      put(k, found, total);
      total = total + found.count;
    }
    return total;
  }
};

struct SerialLoops : SerialTeam {
  using Lanes = OneLane;

  explicit SerialLoops(Device& /*device*/) {}

  static Index width_beside_walk() { return 1; }

  template <class Program>
  void run_team(Index /*width*/, Program program) {
    program(*this);
  }
};

}  // namespace scalelab::nbody

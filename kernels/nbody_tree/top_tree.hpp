#pragma once

#include <span>
#include <vector>

#include "kernels/nbody_tree/summary.hpp"

namespace scalelab::nbody {

/// The tree above the ranks' own trees, the same on every rank. It halves the ranks that have bodies, and its
/// leaves are their roots, with nothing below them. So far ranks act together, and send nothing.
template <class Real>
class TopTree {
 public:
  TopTree() = default;
  /// `summaries` has one for each rank.
  TopTree(std::span<const Summary<Real>> summaries, double theta);

  /// The root is the first.
  std::span<const Cell<Real>> cells() const { return cells_; }
  /// Where a rank's root is among them. The rank must have bodies.
  int leaf_of(int rank) const { return leaves_[rank]; }
  /// The cells above a rank's root, from the top down.
  std::vector<Multipole<Real>> above(int rank) const;
  /// For each other rank, its outline if one of its groups might open the root of `rank`, and else null.
  std::vector<const Outline<Real>*> outlines_reaching(int rank,
                                                      std::span<const Summary<Real>> summaries) const;

 private:
  void grow(int index, std::span<const int> ranks, std::span<const Summary<Real>> summaries, double theta);

  std::vector<Cell<Real>> cells_;
  std::vector<Extent<Real>> extents_;
  std::vector<int> parents_;
  std::vector<int> leaves_;
};

}  // namespace scalelab::nbody

#pragma once

#include <limits>
#include <span>
#include <vector>

#include "core/index.hpp"

namespace scalelab::search {

inline constexpr Index most_neighbours = 1024;

/// A *list* is k of these in rising order.
struct Neighbour {
  /// Squared.
  double distance;
  Index id;

  friend constexpr bool operator==(const Neighbour&, const Neighbour&) = default;
  friend constexpr bool operator<(const Neighbour& a, const Neighbour& b) {
    return a.distance < b.distance || (a.distance == b.distance && a.id < b.id);
  }
};

/// Fills the list of a shard that has fewer than k vectors.
constexpr Neighbour no_neighbour() {
  return {std::numeric_limits<double>::infinity(), std::numeric_limits<Index>::max()};
}

inline constexpr int partial_sums = 8;

/// The distance that defines the order, the same to the last bit on every device. All in float64 and
/// unfused: the square of difference j is added to partial sum j mod 8, in rising j; then sum i + 4 is added
/// to sum i, then i + 2, then i + 1.
template <class Real>
double squared_distance(const Real* a, const Real* b, Index dim);

/// The plain reference: one query's list, by sorting all distances.
template <class Real>
std::vector<Neighbour> reference_nearest(std::span<const Real> base, std::span<const Real> query, Index k);

}  // namespace scalelab::search

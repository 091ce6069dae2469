#pragma once

#include "core/group.hpp"
#include "kernels/search/neighbour.hpp"
#include "workloads/search/sharded_search.hpp"

namespace scalelab::search {

/// One rank's part of a finished search, on the host.
template <class Real>
struct LocalAnswer {
  Range ids;
  std::span<const Real> base;
  Range own_queries;
  /// Those of all ranks.
  std::span<const Real> queries;
  /// Those of its own queries.
  std::span<const Neighbour> lists;
};

/// Collective. Every list must be in order and hold different vectors at their true distances, and for
/// some queries of each rank, no vector of the base may be missing from it.
template <class Real>
Findings check_neighbours(const SearchSetup& setup, const LocalAnswer<Real>& local, Group& world);

}  // namespace scalelab::search

#pragma once

#include "core/precision.hpp"
#include "core/workload.hpp"
#include "kernels/search/nearest.hpp"

namespace scalelab::search {

struct SearchSetup {
  Index base = 0;
  Index dim = 0;
  Index queries = 0;
  Index k = 0;
  Precision precision = Precision::f32;
  Index seed = 0;
  /// The base and the queries; none when they are generated.
  std::vector<std::string> inputs;
};

ShardShape shard_shape(const SearchSetup& setup, int ranks, int rank);
MemoryNeed search_memory(const SearchSetup& setup, const Layout& layout);

/// Each rank searches its shard of the base for all queries. Then the lists are merged, and each rank ends
/// with those of its own block of queries.
std::unique_ptr<Instance> make_sharded_search(const SearchSetup& setup, Communicator& world);

}  // namespace scalelab::search

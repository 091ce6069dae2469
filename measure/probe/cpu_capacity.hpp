#pragma once

#include "backends/topology.hpp"
#include "model/machine.hpp"

namespace scalelab::probe {

struct CpuFindings {
  std::vector<Capacity> capacities;
  std::string blas;
  /// The largest share of the time for which other programs kept a thread from its core.
  double contention = 0;
};

/// 1, 2, 4 and so on, and `cores`.
std::vector<int> busy_counts(int cores);

/// Doubling from `smallest`, and then `largest`, which is well above the one before.
std::vector<Index> working_sets(Index smallest, Index largest);

/// How many threads may be inside the library at once: OpenBLAS has buffers only for those that it was built
/// for.
Index most_blas_callers(const std::string& blas);

/// Measures with ever more of `cores` busy, in their order. Each works alone on memory of its own, as a
/// study's ranks do, and the slowest one's time counts.
CpuFindings measure_cores(const Topology& topology, const std::vector<CpuList>& cores);

}  // namespace scalelab::probe

#pragma once

#include <span>
#include <vector>

#include "core/exchange.hpp"

// Cutting a sequence, such as the bodies along a curve, into parts of equal work, and moving them there.

namespace scalelab {

/// `work` is that of consecutive stretches. For each part but the first, returns the stretch in whose middle
/// it best begins; `work.size()` when there is no work to cut.
std::vector<Index> cut_by_work(std::span<const Index> work, int parts);

/// Rank r gets the r-th run of the send buffer and fills the r-th run of the receive buffer.
Exchange exchange_of_runs(std::span<const Index> sending, std::span<const Index> receiving);

}  // namespace scalelab

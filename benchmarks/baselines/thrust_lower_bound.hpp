#pragma once

#include <cstdint>

#include "core/device.hpp"
#include "core/view.hpp"

namespace scalelab::benchmark {

/// Queues one call of thrust::lower_bound.
void thrust_lower_bound(Device& device, View<const std::uint64_t> keys, View<const std::uint64_t> queries,
                        View<Index> positions);

}  // namespace scalelab::benchmark

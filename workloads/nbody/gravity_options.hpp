#pragma once

#include "core/workload.hpp"
#include "workloads/nbody/state.hpp"

// The options that the gravity workloads have in common.

namespace scalelab::nbody {

/// All but the name and the summary.
WorkloadInfo gravity_info(Index default_bodies);
/// All but the work and the rate.
Problem describe_bodies(const Options& given, Index default_bodies);
Setup setup_of(const Problem& problem);

}  // namespace scalelab::nbody

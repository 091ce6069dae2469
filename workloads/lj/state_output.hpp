#pragma once

#include "core/group.hpp"
#include "workloads/lj/domain.hpp"
#include "workloads/lj/snapshot.hpp"

namespace scalelab::lj {

/// Collective. Writes N x 10 in the order of the input: mass, position in the box, velocity, acceleration.
template <class Real>
void write_state(const Path& path, const Snapshot<Real>& atoms, const Setup& setup, const Domain& domain,
                 Group& world);

}  // namespace scalelab::lj

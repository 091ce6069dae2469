#pragma once

#include "core/group.hpp"
#include "workloads/lj/domain.hpp"
#include "workloads/lj/snapshot.hpp"

namespace scalelab::lj {

/// About this many atoms are checked, and at least a few on every rank.
inline constexpr Index sampled_atoms = 4096;

/// Collective. Recomputes the force and the energy of sampled atoms in float64, without the halo or the
/// lists: every rank adds what its own atoms, and their periodic images, do to every sample. Returns the
/// worst of this rank's samples, relative to the sum of the sizes of its force's terms.
template <class Real>
Deviation check_forces(const Snapshot<Real>& atoms, std::span<const double> energies, const Setup& setup,
                       const Domain& domain, Group& world);

}  // namespace scalelab::lj

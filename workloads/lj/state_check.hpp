#pragma once

#include "workloads/lj/simulation.hpp"
#include "workloads/lj/snapshot.hpp"

namespace scalelab::lj {

/// Collective. Whether the ranks hold every id once, each atom near its block, and only finite numbers.
template <class Real>
bool holds_every_atom(const Snapshot<Real>& atoms, const Setup& setup, const Domain& domain, Group& world);

/// Collective. Takes one more step from `atoms`, the simulation's present state, and compares every atom's
/// new position and velocity with kick-drift-kick in float64. Returns this rank's worst, relative to the
/// sizes of the terms.
template <class Real>
Deviation check_next_step(const Snapshot<Real>& atoms, Simulation<Real>& simulation, double dt);

}  // namespace scalelab::lj

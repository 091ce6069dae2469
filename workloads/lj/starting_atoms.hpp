#pragma once

#include "core/group.hpp"
#include "workloads/lj/domain.hpp"

namespace scalelab::lj {

/// Collective. Reads or generates the atoms of this rank's block, measured from its centre.
std::vector<Atom<double>> starting_atoms(const Setup& setup, const Domain& domain, Group& world);

}  // namespace scalelab::lj

#pragma once

#include "core/workload.hpp"
#include "kernels/nbody_tree/octree.hpp"
#include "workloads/nbody/state.hpp"

// What a right tree gives, to rounding. A bound on the tree's own error is too wide to notice a lost cell or
// a wrong quadrupole, so this is the sharp check, and the plain reference of the kernels. Of the trees it
// takes only the links, the centres and the reaches; it uses no moment, and nothing that was exported.

namespace scalelab::nbody {

/// The rounding that an acceleration may show, relative to the sum of its terms' lengths.
template <class Real>
double tree_rounding_limit(Index bodies, double theta);

/// Collective. Sampled accelerations of every rank against float64 sums over all bodies, in which each body
/// of a far cell adds its own Taylor series about that cell's centre.
template <class Real>
Check check_expansions(Group& world, const Setup& setup, double theta, HostState<Real> state,
                       const HostTree<Real>& tree, const TopTree<Real>& top);

}  // namespace scalelab::nbody

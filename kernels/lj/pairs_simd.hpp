#pragma once

#include <string>

#include "kernels/lj/cell_grid.hpp"

// One thread's loops over pairs, on the widest vectors that the CPU has.

namespace scalelab::lj {

/// Lanes of 32 bits in the widest vector used: how far loads and stores may overshoot.
inline constexpr Index widest_vector = 16;

/// The lists of `atoms` consecutive atoms form a *bundle*. They lie end to end, each padded to whole
/// vectors, in the bundle's `room` entries: memory then streams, and threads can fill bundles side by side.
struct BundledLists {
  static constexpr Index atoms = 64;

  Slot* entries;
  /// Where each atom's list ends within the bundle.
  std::uint32_t* ends;
  Index room;
};

/// Anchors and slots in the order of the cells, one array for each.
struct BinnedColumns {
  const float* x;
  const float* y;
  const float* z;
  const Slot* slots;
};

struct ListJob {
  CellGrid grid;
  const Vec3<float>* anchors;
  BinnedColumns binned;
  const Slot* starts;
  float reach;
  Slot spare;
  /// The size of the force loop's numbers, which decides the padding.
  Index real_bytes;
  BundledLists lists;
};

template <class Real>
struct ForceJob {
  BundledLists lists;
  const Position<Real>* slots;
  Real cutoff_squared;
};

/// Fills the bundle that holds exactly `atoms`, and returns the room that it needs. With less, it is spoilt.
Index list_bundle(const ListJob& job, Range atoms);

template <class Real>
void accelerate_atoms(const ForceJob<Real>& job, Range atoms, Vec3<Real>* accelerations);
template <class Real>
void find_atom_energies(const ForceJob<Real>& job, Range atoms, double* energies);

std::string simd_target_name();

}  // namespace scalelab::lj

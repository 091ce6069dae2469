#include "kernels/lj/lj_kernels.hpp"

namespace scalelab::lj {

double kernel_bytes(const PairSpace& space, double owned, DeviceKind device) {
  const bool on_gpu = device == DeviceKind::gpu;
  // A slot has an anchor, a key, a place in the order and a binned copy.
  const double per_slot = 12 + 4 + 4 + 16;
  // A GPU's selection counts each of 26 routes for every 32 atoms, and its sort keeps counts beside starts.
  const double per_atom = sizeof(Slot) * static_cast<double>(list_room(space.expected_neighbours())) +
                          (on_gpu ? 1 + 26.0 * sizeof(Index) / 32 : sizeof(Slot));
  const double starts = (on_gpu ? 4.0 : 2.0) * sizeof(Slot) * make_cell_grid(space, device).cells();
  return GrowingBuffer<Slot>::headroom * (per_slot * space.expected_slots() + per_atom * owned) + starts;
}

}  // namespace scalelab::lj

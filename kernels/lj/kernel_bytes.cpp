#include "kernels/lj/lj_kernels.hpp"

namespace scalelab::lj {

double kernel_bytes(const PairSpace& space, double owned, DeviceKind device) {
  // An anchor, a key, a place in the order and a binned copy; the GPU's sort needs one more word.
  const double per_slot = 12 + 4 + 4 + 16 + (device == DeviceKind::gpu ? 4 : 0);
  const double per_atom = sizeof(Slot) * static_cast<double>(list_room(space.expected_neighbours()) + 1);
  const double starts = 2.0 * sizeof(Slot) * make_cell_grid(space, device).cells();
  return GrowingBuffer<Slot>::headroom * (per_slot * space.expected_slots() + per_atom * owned) + starts;
}

}  // namespace scalelab::lj

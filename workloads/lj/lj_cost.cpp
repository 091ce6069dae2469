#include "workloads/lj/lj_cost.hpp"

#include <algorithm>
#include <cmath>

#include "workloads/cost_terms.hpp"
#include "workloads/lj/domain.hpp"
#include "workloads/lj/skin_watch.hpp"

namespace scalelab::lj {
namespace {

/// A distance for each listed pair; a force for each inside the cutoff; two kicks and a drift for each atom.
constexpr double distance_flop = 8;
constexpr double force_flop = 13;
constexpr double leapfrog_flop = 18;
/// About the speed of the fastest atom, which decides when the lists are rebuilt.
constexpr double top_speed = 4;
/// In a liquid, the list of a GPU's cluster is about this many times as long as that of one atom.
constexpr double cluster_list_growth = 1.8;

struct HaloShape {
  double peers = 0;
  /// The volumes of the ghosts that come from other ranks, and of the atoms that need none.
  double foreign_volume = 0;
  double interior_volume = 0;
};

HaloShape halo_shape(const Domain& domain) {
  const double width = domain.halo_width();
  const GridPoint depth = halo_depth(domain.block(), width);
  double ranks_in_reach = 1;
  double volume = 1;
  double own_volume = 1;
  double interior_volume = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double edge = domain.block()[axis];
    const int blocks = domain.grid().shape[axis];
    double own_length = edge;
    for (int image = blocks; image <= depth[axis]; image += blocks)
      own_length += 2 * std::min(edge, width - (image - 1) * edge);
    ranks_in_reach *= std::min(blocks, 2 * depth[axis] + 1);
    volume *= edge + 2 * width;
    own_volume *= own_length;
    interior_volume *= std::max(0.0, edge - 2 * width);
  }
  return {ranks_in_reach - 1, volume - own_volume, interior_volume};
}

}  // namespace

StepCost dynamics_cost(const Setup& setup, DeviceKind device, int ranks) {
  const Domain domain(setup, ranks);
  const PairSpace& space = domain.pair_space();
  const auto real = static_cast<double>(element_bytes(setup.precision));
  const double owned = static_cast<double>(setup.atoms) / ranks;
  const double listed = space.expected_neighbours();
  const double within_cutoff = listed * std::pow(space.cutoff / space.reach, 3);
  // An atom's list and anchor are read. Its position, velocity and acceleration are also written.
  const double entries = device == DeviceKind::gpu ? listed * cluster_list_growth / cluster_atoms : listed;
  const double read_only = owned * (entries * bytes_of<Slot> + bytes_of<Vec3<float>>);
  const double rewritten = real * (4 * space.expected_slots() + 6 * owned);
  StepCost cost{.flop = owned * (distance_flop * listed + force_flop * within_cutoff + leapfrog_flop),
                .units = vector_units(setup.precision),
                .memory_bytes = read_only + 2 * rewritten,
                .working_set_bytes = read_only + rewritten,
                .is_estimate = true};
  if (ranks == 1) return cost;

  const HaloShape halo = halo_shape(domain);
  const double rebuilds = setup.skin > 0 ? std::min(1.0, top_speed * setup.dt / (setup.skin / 2)) : 1;
  const double agreements = 1 - rebuilds - std::max(0.0, SkinWatch::safe_share - 2 * rebuilds);
  cost.messages_sent = agreements + halo.peers * (1 + rebuilds);
  cost.bytes_sent = halo.foreign_volume * space.density * 4 * real;
  // The halo and the agreement. A rebuild has the hosts agree, and adds the migrants, two swaps of counts and
  // the census.
  cost.serial_messages = 1 + agreements * device_rounds(ranks, device) +
                         rebuilds * (1 + host_hop(device) * (2 + 2 * tree_rounds(ranks)));
  cost.serial_bytes = cost.bytes_sent;
  cost.primitive = Primitive::alltoall;
  cost.overlap = (1 - rebuilds) * halo.interior_volume * space.density / owned;
  return cost;
}

}  // namespace scalelab::lj

#include "workloads/nbody_tree/tree_cost.hpp"

#include <cmath>

#include "kernels/nbody_tree/summary.hpp"
#include "workloads/cost_terms.hpp"

// The constants are fitted to counts of runs with 4,000 to 200,000 bodies, theta 0.2 to 1, and 2 to 16 ranks.

namespace scalelab::nbody {
namespace {

/// A body meets a body in so many. Meeting a cell takes 52, but the walk counts both as one, so this is a
/// floor.
constexpr double flop_per_interaction = 19;

/// The result is near `wanted` while that is little, and never above `all`.
double saturating(double wanted, double all) { return all > 0 ? 1 / (1 / wanted + 1 / all) : 0; }

double interactions_per_body(double bodies, double theta, DeviceKind device) {
  if (theta == 0) return bodies - 1;
  const double openness = std::pow(theta, 2.3);
  const double levels = std::log1p(bodies * openness);
  const double wanted =
      device == DeviceKind::gpu ? 250 + 450 / openness : 200 + (110 + 14 * levels) / openness;
  return saturating(wanted, bodies - 1);
}

template <class Real>
StepCost cost_in(double bodies, double theta, DeviceKind device, int ranks) {
  const TreeShape shape = tree_shape(device);
  const double tree_bytes = shape.cells_per_body * bytes_of<Cell<Real>>;
  const double mine = bodies / ranks;
  // A state is read and another is written.
  const double touched = mine * (2.0 * (bytes_of<Migrant<Real>> + bytes_of<Acceleration>)+tree_bytes);
  StepCost cost{.flop = flop_per_interaction * mine * interactions_per_body(bodies, theta, device),
                .memory_bytes = touched,
                .working_set_bytes = touched,
                .is_estimate = true};
  if (ranks == 1) return cost;

  // The others want a skin of a rank's bodies and a deeper one of its cells; most of all from the centre.
  constexpr double busiest_over_mean = 1.4;
  const double peers = ranks - 1;
  const double skin = skin_bodies(mine, theta, shape);
  const double exported = saturating(skin, bodies - mine) * bytes_of<PointMass<Real>> +
                          saturating(cell_skin_depth * skin, bodies - mine) * tree_bytes;
  cost.bytes_sent = (theta > 0 ? busiest_over_mean : 1) * exported + peers * bytes_of<Cell<Real>>;
  // A tree for every peer at most, and migrants for a few.
  cost.messages_sent = peers + std::min(peers, 4.0);

  // Every rank also gathers all the others' surveys and summaries on the host, with nothing to hide that.
  const double gathered = peers * (bytes_of<Survey<Real>> + bytes_of<Summary<Real>>);
  constexpr int host_collectives = 4;
  cost.serial_messages = 2 + host_collectives * tree_rounds(ranks) * host_hop(device);
  cost.serial_bytes = cost.bytes_sent + gathered;
  cost.overlap = cost.bytes_sent / cost.serial_bytes;
  cost.primitive = Primitive::alltoall;
  return cost;
}

}  // namespace

double skin_bodies(double mine, double theta, TreeShape shape) {
  return theta > 0 ? 7 * std::cbrt(shape.largest_leaf * mine * mine) / theta : HUGE_VAL;
}

StepCost tree_cost(Index bodies, double theta, Precision precision, DeviceKind device, int ranks,
                   std::optional<double> interactions) {
  const auto all = static_cast<double>(bodies);
  StepCost cost = precision == Precision::f64 ? cost_in<double>(all, theta, device, ranks)
                                              : cost_in<float>(all, theta, device, ranks);
  cost.units = vector_units(precision);
  if (interactions) cost.flop = flop_per_interaction * *interactions;
  return cost;
}

}  // namespace scalelab::nbody

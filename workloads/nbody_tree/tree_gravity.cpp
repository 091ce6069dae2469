#include "workloads/nbody_tree/tree_gravity.hpp"

#include <cmath>

#include "decomposition/work_cut.hpp"
#include "kernels/nbody_tree/tree_kernels.hpp"
#include "workloads/nbody/direct_sum.hpp"
#include "workloads/nbody/state_checks.hpp"

namespace scalelab::nbody {
namespace {

/// Both counts are below 2^31, so one round carries them.
std::vector<TreeSize> swap_tree_sizes(Group& world, const std::vector<TreeSize>& sizes) {
  constexpr Index base = Index{1} << 31;
  std::vector<Index> packed(sizes.size());
  std::ranges::transform(sizes, packed.begin(),
                         [](TreeSize size) { return size.cells * base + size.bodies; });
  std::vector<TreeSize> swapped;
  for (const Index both : world.swap_counts(packed)) swapped.push_back({both / base, both % base});
  return swapped;
}

}  // namespace

template <class Real>
double typical_acceleration(Group& world, const Setup& setup, Range mine,
                            std::span<const PointMass<Real>> bodies) {
  std::vector<Index> chosen;
  for (const Index row : sample_bodies(setup.bodies, 128, setup.seed, 0)) {
    if (mine.contains(row)) chosen.push_back(row - mine.begin);
  }
  double logarithms = 0;
  double count = 0;
  for (const DirectSum& sum : direct_sums(world, bodies, chosen, setup.softening)) {
    const double length = length_of(sum.acceleration);
    if (!std::isnormal(length)) continue;
    logarithms += std::log(length);
    count += 1;
  }
  count = world.sum(count);
  return count > 0 ? std::exp(world.sum(logarithms) / count) : std::numeric_limits<double>::infinity();
}

template <class Real>
TreeGravity<Real>::TreeGravity(Communicator& world, PhaseClock& clock, Index bodies, Opening opening,
                               double softening, bool overlaps)
    : world_(world),
      clock_(clock),
      piece_{bodies, world.rank() > 0, world.rank() < world.size() - 1},
      theta_(opening.theta),
      overlaps_(overlaps),
      tree_(make_octree<Real>(world.device(), opening, softening, [&world] { world.progress(); })) {}

template <class Real>
void TreeGravity<Real>::add_forces(Share<Real>& share, View<const Key> keys) {
  const StateView<Real> state = share.view();
  const auto walk = [&](Sources sources) {
    clock_.time("walk", [&] { tree_->add_forces(sources, state.accelerations, share.work()); });
  };
  clock_.time("build", [&] { tree_->divide(keys, piece_); });
  Summary<Real> summary;
  clock_.time("moments", [&] { summary = tree_->weigh(state.bodies); });
  if (world_.size() == 1) return walk(Sources::own);

  if (overlaps_) clock_.time("walk", [&] { tree_->head_start(state.accelerations, share.work()); });
  Pending travelling;
  clock_.time("exchange", [&] { travelling = start_exchange(summary); });
  walk(Sources::own);
  clock_.time("exchange", [&] {
    world_.finish(std::move(travelling));
    tree_->graft();
  });
  walk(Sources::imported);
}

template <class Real>
void TreeGravity<Real>::add_potentials(View<double> potentials) {
  tree_->add_potentials(Sources::own, potentials);
  tree_->add_potentials(Sources::imported, potentials);
}

/// All trees travel in one operation. On a GPU, the walk would take the multiprocessors from a second one.
template <class Real>
Pending TreeGravity<Real>::start_exchange(const Summary<Real>& mine) {
  const std::vector<Summary<Real>> summaries = world_.gather(mine);
  top_ = TopTree<Real>(summaries, theta_);
  const Exports exports = tree_->export_to(top_.outlines_reaching(world_.rank(), summaries));
  sent_ = exports.sizes;
  const TreeMessages<std::byte> room = tree_->make_room(top_, swap_tree_sizes(world_, sent_));
  return world_.start(exchange_of_runs(exports.messages.lengths, room.lengths), exports.messages.bytes,
                      room.bytes);
}

template double typical_acceleration(Group&, const Setup&, Range, std::span<const PointMass<double>>);
template double typical_acceleration(Group&, const Setup&, Range, std::span<const PointMass<float>>);
template class TreeGravity<double>;
template class TreeGravity<float>;

}  // namespace scalelab::nbody

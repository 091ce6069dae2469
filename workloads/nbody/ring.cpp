#include "workloads/nbody/ring.hpp"

#include "decomposition/partition.hpp"

namespace scalelab::nbody {
namespace {

template <class Real>
Pairs<Real> pairs_among(const RingPairs& pairs, View<const PointMass<Real>> own,
                        View<const PointMass<Real>> block) {
  return {own.slice(pairs.rows), block.slice(pairs.columns), pairs.triangle};
}

}  // namespace

template <class Real>
Ring<Real>::Ring(Communicator& world, Index bodies, double softening)
    : world_(world),
      plan_(ring_plan(bodies, world.size(), world.rank())),
      gravity_(make_gravity<Real>(world.device(), softening, [&world] { world.progress(); })) {
  const Index largest = world.size() > 1 ? BlockPartition(bodies, world.size()).largest() : 0;
  for (auto& visitors : visitors_) visitors = {world.device(), largest};
  for (auto& reactions : reactions_) reactions = {world.device(), largest};
  arriving_reactions_ = {world.device(), largest};
}

template <class Real>
Index Ring<Real>::bytes_per_body(int ranks) {
  return ranks > 1 ? 2 * bytes_of<PointMass<Real>> + 3 * bytes_of<Acceleration> : 0;
}

template <class Real>
void Ring<Real>::add_accelerations(Bodies own, View<Acceleration> accelerations) {
  for (std::size_t index = 0; index < plan_.size(); ++index) {
    const RingStage& stage = plan_[index];
    Pending bodies = start_passing_bodies(index, own);
    Pending reactions =
        world_.start(stage.reactions, reactions_[(index + 1) % 2].view(), arriving_reactions_.view());

    const View<Acceleration> of_block =
        is_visit(index) ? reactions_[index % 2].view().first(stage.block_size) : accelerations;
    if (is_visit(index)) fill_zero(world_.device(), of_block);
    for (const RingPairs& pairs : stage.pairs) {
      gravity_->add_forces(pairs_among(pairs, own, block_of(index, own)), accelerations.slice(pairs.rows),
                           of_block.slice(pairs.columns));
    }

    world_.finish(std::move(bodies));
    world_.finish(std::move(reactions));
    if (!stage.reactions.receives.empty()) {
      gravity_->accumulate(of_block, arriving_reactions_.view().first(stage.block_size));
    }
  }
}

template <class Real>
void Ring<Real>::add_potentials(Bodies own, View<Potentials> potentials) {
  for (std::size_t index = 0; index < plan_.size(); ++index) {
    Pending bodies = start_passing_bodies(index, own);
    for (const RingPairs& pairs : plan_[index].pairs) {
      gravity_->add_potentials(pairs_among(pairs, own, block_of(index, own)), potentials.slice(pairs.rows));
    }
    world_.finish(std::move(bodies));
  }
}

template <class Real>
auto Ring<Real>::block_of(std::size_t stage, Bodies own) const -> Bodies {
  return is_visit(stage) ? visitors_[stage % 2].view().first(plan_[stage].block_size) : own;
}

template <class Real>
Pending Ring<Real>::start_passing_bodies(std::size_t stage, Bodies own) {
  return world_.start(plan_[stage].bodies, block_of(stage, own), visitors_[(stage + 1) % 2].view());
}

template class Ring<double>;
template class Ring<float>;

}  // namespace scalelab::nbody

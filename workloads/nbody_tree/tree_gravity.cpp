#include "workloads/nbody_tree/tree_gravity.hpp"

#include "decomposition/work_cut.hpp"
#include "kernels/nbody_tree/tree_kernels.hpp"

namespace scalelab::nbody {
namespace {

std::vector<Index> counts_of(const std::vector<TreeSize>& sizes, Index TreeSize::*what) {
  std::vector<Index> counts(sizes.size());
  std::ranges::transform(sizes, counts.begin(), what);
  return counts;
}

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
TreeGravity<Real>::TreeGravity(Communicator& world, PhaseClock& clock, double theta, double softening)
    : world_(world),
      clock_(clock),
      tree_(make_octree<Real>(world.device(), theta, softening, [&world] { world.progress(); })) {}

template <class Real>
void TreeGravity<Real>::add_forces(Share<Real>& share, View<const Place> places) {
  const StateView<Real> state = share.view();
  clock_.time("build", [&] { tree_->divide(places); });
  clock_.time("moments", [&] { tree_->weigh(state.bodies); });
  std::vector<Pending> travelling;
  clock_.time("exchange", [&] {
    if (world_.size() > 1) travelling = start_exchange();
  });
  clock_.time("walk", [&] { tree_->add_forces(tree_->own(), state.accelerations, share.work()); });
  clock_.time("exchange", [&] {
    for (Pending& pending : travelling) world_.finish(std::move(pending));
  });
  clock_.time("walk", [&] { tree_->add_forces(imported(), state.accelerations, share.work()); });
}

template <class Real>
void TreeGravity<Real>::add_potentials(View<Potentials> potentials) {
  tree_->add_potentials(tree_->own(), potentials);
  tree_->add_potentials(imported(), potentials);
}

template <class Real>
std::vector<Pending> TreeGravity<Real>::start_exchange() {
  auto outlines = world_.gather_lists(tree_->outline());
  outlines[world_.rank()].clear();
  const Exports<Real> exports = tree_->export_to(outlines);
  sent_ = exports.sizes;
  const std::vector<TreeSize> arriving = swap_tree_sizes(world_, sent_);

  std::vector<TreeSize> starts;
  TreeSize total;
  for (const TreeSize size : arriving) {
    if (size.cells > 0) starts.push_back(total);
    total = {total.cells + size.cells, total.bodies + size.bodies};
  }
  starts_.assign(starts);
  cells_.resize(total.cells);
  bodies_.resize(total.bodies);

  const auto plan = [&](Index TreeSize::*what) {
    return exchange_of_runs(counts_of(sent_, what), counts_of(arriving, what));
  };
  std::vector<Pending> travelling;
  travelling.push_back(world_.start(plan(&TreeSize::cells), exports.cells, cells_.view()));
  travelling.push_back(world_.start(plan(&TreeSize::bodies), exports.bodies, bodies_.view()));
  return travelling;
}

template class TreeGravity<double>;
template class TreeGravity<float>;

}  // namespace scalelab::nbody

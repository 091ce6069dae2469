#include "kernels/nbody_tree/top_tree.hpp"

#include "kernels/nbody_tree/octree_moments.hpp"

namespace scalelab::nbody {

template <class Real>
TopTree<Real>::TopTree(std::span<const Summary<Real>> summaries, double theta) : leaves_(summaries.size()) {
  std::vector<int> ranks;
  for (int rank = 0; rank < std::ssize(summaries); ++rank) {
    if (summaries[rank].has_bodies()) ranks.push_back(rank);
  }
  if (ranks.empty()) return;
  cells_.resize(1);
  extents_.resize(2 * ranks.size() - 1);
  parents_.resize(extents_.size());
  grow(0, ranks, summaries, theta);
}

template <class Real>
void TopTree<Real>::grow(int index, std::span<const int> ranks, std::span<const Summary<Real>> summaries,
                         double theta) {
  if (ranks.size() == 1) {
    leaves_[ranks.front()] = index;
    cells_[index] = {.pole = summaries[ranks.front()].root, .is_leaf = true};
    extents_[index].box = summaries[ranks.front()].box;
    return;
  }
  const int first = narrow<int>(cells_.size());
  cells_.resize(first + 2);
  cells_[index] = {.first = first, .count = 2};
  parents_[first] = parents_[first + 1] = index;
  grow(first, ranks.first(ranks.size() / 2), summaries, theta);
  grow(first + 1, ranks.subspan(ranks.size() / 2), summaries, theta);

  CellMoments<Real>{nullptr, cells_.data(), extents_.data()}.weigh(index, OneLane{});
  Multipole<Real>& pole = cells_[index].pole;
  const double radius = std::sqrt(extents_[index].box.farthest_squared(pole.centre.template as<double>()));
  // These are the heaviest cells and the least regular, so they are opened as soon as any is.
  pole.reach_squared = reach_squared(pole.centre, radius, most_radius_growth * radius, theta);
}

template <class Real>
std::vector<Multipole<Real>> TopTree<Real>::above(int rank) const {
  std::vector<Multipole<Real>> poles;
  for (int cell = leaves_[rank]; cell != 0; cell = parents_[cell])
    poles.push_back(cells_[parents_[cell]].pole);
  std::ranges::reverse(poles);
  return poles;
}

template <class Real>
std::vector<const Outline<Real>*> TopTree<Real>::outlines_reaching(
    int rank, std::span<const Summary<Real>> summaries) const {
  std::vector<const Outline<Real>*> outlines(summaries.size());
  if (!summaries[rank].has_bodies()) return outlines;
  std::vector<Multipole<Real>> way = above(rank);
  way.push_back(summaries[rank].root);
  for (int peer = 0; peer < std::ssize(summaries); ++peer) {
    const Outline<Real>& outline = summaries[peer].outline;
    const auto is_opened = [&](const Multipole<Real>& pole) { return outline.opens(pole); };
    if (peer != rank && std::ranges::all_of(way, is_opened)) outlines[peer] = &outline;
  }
  return outlines;
}

template class TopTree<double>;
template class TopTree<float>;

}  // namespace scalelab::nbody

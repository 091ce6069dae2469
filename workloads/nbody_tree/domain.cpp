#include "workloads/nbody_tree/domain.hpp"

#include <numeric>

#include "decomposition/work_cut.hpp"
#include "kernels/nbody_tree/tree_kernels.hpp"

namespace scalelab::nbody {
namespace {

template <class Real>
Box<double> box_of_all(const std::vector<Survey<Real>>& surveys) {
  Box<Real> all;
  for (const Survey<Real>& survey : surveys) all.add(survey.box);
  return {all.low.template as<double>(), all.high.template as<double>()};
}

/// Few bodies change their rank in a step, so the ranks' stretches are in order but for a few strays, and
/// only those are sorted.
template <class Real>
std::vector<Stretch> stretches_in_order(std::span<const Survey<Real>> surveys) {
  std::vector<Stretch> ordered;
  ordered.reserve(surveys.size() * stretches_of_rank);
  std::vector<Stretch> strays;
  for (const Survey<Real>& survey : surveys) {
    for (const Stretch& stretch : survey.stretches) {
      if (stretch.work == 0) continue;
      if (ordered.empty() || !(stretch.key < ordered.back().key)) {
        ordered.push_back(stretch);
      } else {
        // Either of the two may be the one that is out of place.
        strays.insert(strays.end(), {ordered.back(), stretch});
        ordered.pop_back();
      }
    }
  }
  std::ranges::sort(strays, std::less(), &Stretch::key);
  const auto first_stray = ordered.insert(ordered.end(), strays.begin(), strays.end());
  std::ranges::inplace_merge(ordered, first_stray, std::less(), &Stretch::key);
  return ordered;
}

/// The first rank has no entry.
template <class Real>
std::vector<Key> first_keys_of_ranks(std::span<const Survey<Real>> surveys) {
  const std::vector<Stretch> stretches = stretches_in_order(surveys);
  std::vector<Index> works(stretches.size());
  std::ranges::transform(stretches, works.begin(), &Stretch::work);
  std::vector<Key> keys;
  for (const Index cut : cut_by_work(works, narrow<int>(surveys.size())))
    keys.push_back(cut < std::ssize(stretches) ? stretches[cut].key : Key::beyond());
  return keys;
}

}  // namespace

template <class Real>
Domain<Real>::Domain(Communicator& world, PhaseClock& clock)
    : world_(world), clock_(clock), order_(make_curve_order<Real>(world.device())) {}

template <class Real>
void Domain<Real>::advance(Share<Real>& before, double dt, Share<Real>& after) {
  std::vector<Survey<Real>> surveys;
  clock_.time("sort", [&] {
    // The cube nearly always stays, so the ranks sort first and need to meet only once.
    after.cube = before.cube;
    surveys = sort_and_survey(before, dt, after.cube);
    const Box<double> bounds = box_of_all(surveys);
    if (still_fits(after.cube, bounds)) return;
    after.cube = cube_around(bounds);
    surveys = sort_and_survey(before, dt, after.cube);
  });
  clock_.time("migrate", [&] {
    if (world_.size() > 1) migrate(surveys);
  });
  clock_.time("sort", [&] {
    after.resize(world_.device(), order_->size());
    order_->unpack(after.view(), after.ids(), after.work());
  });
}

template <class Real>
void Domain<Real>::release_memory() {
  order_ = make_curve_order<Real>(world_.device());
}

template <class Real>
std::vector<Survey<Real>> Domain<Real>::sort_and_survey(Share<Real>& share, double dt, const Cube& cube) {
  order_->sort({share.view(), share.ids(), dt}, cube);
  if (world_.size() == 1) return {order_->survey({})};
  return world_.gather(order_->survey(share.work()));
}

template <class Real>
void Domain<Real>::migrate(std::span<const Survey<Real>> surveys) {
  std::vector<Index> ends = order_->count_before(first_keys_of_ranks(surveys));
  ends.push_back(order_->size());
  std::vector<Index> leaving(ends.size());
  std::adjacent_difference(ends.begin(), ends.end(), leaving.begin());
  const Index staying = std::exchange(leaving[world_.rank()], 0);
  emigrants_ = order_->size() - staying;

  const std::vector<Index> arriving = world_.swap_counts(leaving);
  const auto from = order_->pack_emigrants({ends[world_.rank()] - staying, ends[world_.rank()]});
  const auto into = order_->make_room(std::reduce(arriving.begin(), arriving.end()));
  world_.finish(world_.start(exchange_of_runs(leaving, arriving), from, into));
  order_->sort_immigrants();
}

template class Domain<double>;
template class Domain<float>;

}  // namespace scalelab::nbody

#include <omp.h>

#include <exception>

#include "kernels/nbody/gravity_tile.hpp"
#include "kernels/nbody_tree/curve_order_on.hpp"
#include "kernels/nbody_tree/group_walk.hpp"
#include "kernels/nbody_tree/octree_on.hpp"
#include "kernels/nbody_tree/tree_kernels.hpp"

namespace scalelab::nbody {
namespace {

template <class Work>
void in_parallel(Index count, Work work) {
#pragma omp parallel for schedule(static) if (count > 64)
  for (Index i = 0; i < count; ++i) work(i);
}

/// The calling thread runs the program, and each of its loops is a parallel region.
class ThreadTeam {
 public:
  template <class Work>
  static void once(Work work) {
    work();
  }

  template <class Work>
  static void for_each(Index count, Work work) {
    in_parallel(count, work);
  }

  template <class Work>
  static void share_each(Index count, Work work) {
    in_parallel(count, [&](Index k) { work(k, OneLane{}); });
  }

  template <class Find, class Put>
  static auto expand(Index count, Find find, Put put) {
    std::vector<decltype(find(0))> found(count);
    in_parallel(count, [&](Index k) { found[k] = find(k); });
    decltype(find(0).count) total{};
    std::vector<decltype(total)> before(count);
    for (Index k = 0; k < count; ++k) before[k] = std::exchange(total, total + found[k].count);
    in_parallel(count, [&](Index k) { put(k, found[k], before[k]); });
    return total;
  }
};

class CpuLoops {
 public:
  using Lanes = OneLane;

  explicit CpuLoops(Device& /*device*/) {}

  static Index width_beside_walk() { return omp_get_max_threads(); }

  template <class Work>
  static void for_each(Index count, Work work) {
    in_parallel(count, work);
  }

  template <class Program>
  static void run_team(Index /*threads*/, Program program) {
    ThreadTeam team;
    program(team);
  }

  template <class BoxOf, class Real>
  static void bound(Index count, BoxOf box_of, Box<Real>* all) {
    *all = {};
#pragma omp parallel if (count > 2048)
    {
      Box<Real> mine;
#pragma omp for schedule(static) nowait
      for (Index i = 0; i < count; ++i) mine.add(box_of(i));
#pragma omp critical
      all->add(mine);
    }
  }

  static void sort(View<Place> places, PlaceOrder order) {
#pragma omp parallel
#pragma omp single
    sort_in_tasks(places.address(), places.address() + places.size(), order, omp_get_num_threads());
  }

 private:
  static void sort_in_tasks(Place* begin, Place* end, PlaceOrder order, int threads) {
    if (threads == 1 || end - begin < 1024) return std::sort(begin, end, order);
    const int first_threads = threads / 2;
    Place* cut = begin + (end - begin) * first_threads / threads;
    std::nth_element(begin, cut, end, order);
#pragma omp task
    sort_in_tasks(begin, cut, order, first_threads);
    sort_in_tasks(cut, end, order, threads - first_threads);
  }
};

struct CpuWalker {
  static constexpr TreeShape shape = cpu_tree;
  std::function<void()> between_groups;
  Index cell_count = 0;

  template <class Real>
  void take_tree(View<const Cell<Real>> cells, const Extent<Real>* /*extents*/) {
    cell_count = cells.size();
  }

  /// The cores that would walk are those that make the exchange.
  template <class Real>
  static void head_start(const Walk<Real>& /*walk*/) {}

  template <class Real>
  void operator()(const Walk<Real>& walk) const {
    // An exception must not leave a parallel region.
    std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic, 16)
    for (Index cell = 0; cell < cell_count; ++cell) {
      if (!walk.own_cells[cell].is_group) continue;
      walk_group(walk, cell);
      if (omp_get_thread_num() != 0 || failure) continue;
      try {
        between_groups();
      } catch (...) {
        failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
  }

  static std::string name() { return "group walk, " + tile_instruction_set(); }
};

}  // namespace

template <class Real>
std::unique_ptr<CurveOrder<Real>> make_cpu_curve_order(Device& device) {
  return std::make_unique<CurveOrderOn<Real, CpuLoops>>(device);
}

template <class Real>
std::unique_ptr<Octree<Real>> make_cpu_octree(Device& device, Opening opening, double softening,
                                              std::function<void()> between_groups) {
  return std::make_unique<OctreeOn<Real, CpuLoops, CpuWalker>>(device, opening, softening,
                                                               CpuWalker{std::move(between_groups)});
}

template std::unique_ptr<CurveOrder<double>> make_cpu_curve_order(Device&);
template std::unique_ptr<CurveOrder<float>> make_cpu_curve_order(Device&);
template std::unique_ptr<Octree<double>> make_cpu_octree(Device&, Opening, double, std::function<void()>);
template std::unique_ptr<Octree<float>> make_cpu_octree(Device&, Opening, double, std::function<void()>);

}  // namespace scalelab::nbody

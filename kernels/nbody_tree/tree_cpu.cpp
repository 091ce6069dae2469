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

/// Returns the total.
template <class T>
T scan_in_place(std::span<T> values) {
  T sum = 0;
  for (T& value : values) sum += std::exchange(value, sum);
  return sum;
}

/// One thread does all of a cell.
struct OneLane {
  static constexpr int count = 1;
  static int index() { return 0; }

  template <class T, class Join>
  static T reduce(T value, Join /*join*/) {
    return value;
  }
};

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
  Index expand(Index count, Find find, Put put) {
    counts_.resize(count);
    in_parallel(count, [&](Index k) { counts_[k] = find(k).count; });
    const Index total = scan_in_place(std::span(counts_));
    in_parallel(count, [&](Index k) { put(k, find(k), counts_[k]); });
    return total;
  }

 private:
  std::vector<Index> counts_;
};

class CpuLoops {
 public:
  using Lanes = OneLane;

  explicit CpuLoops(Device& /*device*/) {}

  template <class Work>
  static void for_each(Index count, Work work) {
    in_parallel(count, work);
  }

  template <class Program>
  void run_team(Index /*threads*/, Program program) {
    program(team_);
  }

  template <class BoxOf>
  static auto bound(Index count, BoxOf box_of) {
    decltype(box_of(0)) all;
#pragma omp parallel if (count > 2048)
    {
      decltype(all) mine;
#pragma omp for schedule(static) nowait
      for (Index i = 0; i < count; ++i) mine.add(box_of(i));
#pragma omp critical
      all.add(mine);
    }
    return all;
  }

  static void sort(View<Place> places) {
#pragma omp parallel
#pragma omp single
    sort_in_tasks(places.address(), places.address() + places.size(), omp_get_num_threads());
  }

  static void merge(View<Place> places, Index arrived) {
    Place* const first = places.address();
    Place* const arrivals = first + places.size() - arrived;
    sort(places.slice(places.size() - arrived, arrived));
    Place* const end = std::remove_if(first, arrivals + arrived,
                                      [](const Place& place) { return place.key == Key::beyond(); });
    std::inplace_merge(first, end - arrived, end);
  }

  static void exclusive_scan(View<std::uint64_t> values) {
    scan_in_place(std::span(values.address(), values.size()));
  }

 private:
  static void sort_in_tasks(Place* begin, Place* end, int threads) {
    if (threads == 1 || end - begin < 1024) return std::sort(begin, end);
    const int first_threads = threads / 2;
    Place* cut = begin + (end - begin) * first_threads / threads;
    std::nth_element(begin, cut, end);
#pragma omp task
    sort_in_tasks(begin, cut, first_threads);
    sort_in_tasks(cut, end, threads - first_threads);
  }

  ThreadTeam team_;
};

struct CpuWalker {
  static constexpr TreeShape shape = cpu_tree;
  std::function<void()> between_groups;

  template <class Real>
  void operator()(const Walk<Real>& walk, Index cells) const {
    // An exception must not leave a parallel region.
    std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic, 16)
    for (Index cell = 0; cell < cells; ++cell) {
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

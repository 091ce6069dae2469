#pragma once

#include <functional>
#include <memory>

#include "core/device.hpp"
#include "kernels/nbody_tree/octree.hpp"

// Ordering bodies, building a tree and exporting it are written once, as loops over small function objects.
// A device supplies these types.
//
//   Loops   for_each(count, work)
//           bound(count, box_of, all) writes the box round all box_of(i) to `all`
//           sort(places, order)
//           run_team(width, program)  calls program(team), with no more threads than `width`
//           width_beside_walk()       the widest team for which a head start leaves room
//
//   Team    runs loops whose lengths depend on the data, with no host between them. Any number of threads may
//           run the program side by side, so it writes to memory only within these calls:
//           once(work)               nothing in the program may read what this writes
//           for_each(count, work)
//           share_each(count, work)  calls work(k, lanes)
//           expand(count, find, put) calls put(k, find(k), the sum of find(i).count over i < k), and returns
//                                    the sum over all
//
//   Lanes   the `count` threads that share one k: index(), and reduce(value, join), whose result all get
//
//   Walker  take_tree(cells, extents) names the tree whose groups walk
//           (walk)                    walks each of them
//           head_start(walk)          may begin the next walk: see Octree
//           name(), and the `shape` of its tree

namespace scalelab::nbody {

template <class Real>
std::unique_ptr<CurveOrder<Real>> make_cpu_curve_order(Device& device);
template <class Real>
std::unique_ptr<CurveOrder<Real>> make_gpu_curve_order(Device& device);

template <class Real>
std::unique_ptr<CurveOrder<Real>> make_curve_order(Device& device) {
  return device.kind() == DeviceKind::gpu ? make_gpu_curve_order<Real>(device)
                                          : make_cpu_curve_order<Real>(device);
}

/// During a walk, the calling thread runs `between_groups` every fraction of a millisecond.
template <class Real>
std::unique_ptr<Octree<Real>> make_cpu_octree(Device& device, Opening opening, double softening,
                                              std::function<void()> between_groups);
template <class Real>
std::unique_ptr<Octree<Real>> make_gpu_octree(Device& device, Opening opening, double softening);

template <class Real>
std::unique_ptr<Octree<Real>> make_octree(Device& device, Opening opening, double softening,
                                          std::function<void()> between_groups) {
  return device.kind() == DeviceKind::gpu
             ? make_gpu_octree<Real>(device, opening, softening)
             : make_cpu_octree<Real>(device, opening, softening, std::move(between_groups));
}

}  // namespace scalelab::nbody

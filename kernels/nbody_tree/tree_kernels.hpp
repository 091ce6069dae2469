#pragma once

#include <functional>
#include <memory>

#include "core/device.hpp"
#include "kernels/nbody_tree/octree.hpp"

// Ordering bodies, building a tree and exporting it are written once, as loops over small function objects.
// A device supplies two things:
//   Loops:  for_each(count, work); sum_before(values), an exclusive running sum in place; sort(places); and
//           merge(places, arrived), which sorts the last `arrived` into the rest and drops any at
//           Key::beyond();
//   Walker: (walk, cell count) walks each group, name(), and the `shape` of its tree.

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

#include "kernels/nbody_tree/curve_order_on.hpp"
#include "kernels/nbody_tree/gpu_loops.cuh"
#include "kernels/nbody_tree/octree_on.hpp"
#include "kernels/nbody_tree/tree_kernels.hpp"
#include "kernels/nbody_tree/warp_walk.cuh"

namespace scalelab::nbody {

template <class Real>
std::unique_ptr<CurveOrder<Real>> make_gpu_curve_order(Device& device) {
  return std::make_unique<CurveOrderOn<Real, GpuLoops>>(device);
}

template <class Real>
std::unique_ptr<Octree<Real>> make_gpu_octree(Device& device, Opening opening, double softening) {
  return std::make_unique<OctreeOn<Real, GpuLoops, GpuWalker>>(device, opening, softening, GpuWalker(device));
}

template std::unique_ptr<CurveOrder<double>> make_gpu_curve_order(Device&);
template std::unique_ptr<CurveOrder<float>> make_gpu_curve_order(Device&);
template std::unique_ptr<Octree<double>> make_gpu_octree(Device&, Opening, double);
template std::unique_ptr<Octree<float>> make_gpu_octree(Device&, Opening, double);

}  // namespace scalelab::nbody

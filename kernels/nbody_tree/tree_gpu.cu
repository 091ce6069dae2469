#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "kernels/nbody/each_body.cuh"
#include "kernels/nbody_tree/octree_on.hpp"
#include "kernels/nbody_tree/tree_kernels.hpp"
#include "kernels/nbody_tree/warp_walk.cuh"

namespace scalelab::nbody {
namespace {

struct PlaceBefore {
  __device__ bool operator()(const Place& a, const Place& b) const { return a < b; }
};

class GpuLoops {
 public:
  explicit GpuLoops(Device& device) : device_(CudaDevice::of(device)), scratch_(device) {}

  template <class Work>
  void for_each(Index count, Work work) {
    for_each_body(device_, "a loop of the tree", count, work);
  }

  void sort(View<Place> places) {
    if (places.empty()) return;
    with_scratch("sorting bodies", [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceMergeSort::SortKeys(scratch, bytes, places.address(), narrow<int>(places.size()),
                                            PlaceBefore{}, device_.stream());
    });
  }

  /// The places of dismissed bodies sort to the end.
  void merge(View<Place> places, Index /*arrived*/) { sort(places); }

  void sum_before(View<std::uint64_t> values) {
    with_scratch("summing counts", [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceScan::ExclusiveSum(scratch, bytes, values.address(), values.address(),
                                           narrow<int>(values.size()), device_.stream());
    });
  }

 private:
  /// CUB is called once to ask for its scratch memory, and once to work.
  template <class Call>
  void with_scratch(const char* action, Call call) {
    std::size_t bytes = 0;
    check_cuda(call(nullptr, bytes), action);
    check_cuda(call(scratch_.resize(std::max<Index>(bytes, 1)).address(), bytes), action);
  }

  CudaDevice& device_;
  GrowingBuffer<std::byte> scratch_;
};

struct GpuWalker {
  static constexpr TreeShape shape = gpu_tree;
  CudaDevice& device;

  template <class Real>
  void operator()(const Walk<Real>& walk, Index cells) const {
    const auto kernel = walk.potentials != nullptr ? walk_leaves<Real, true> : walk_leaves<Real, false>;
    kernel<<<narrow<int>(cells), walk_lanes, 0, device.stream()>>>(walk);
    check_launch("walk_leaves");
  }

  static std::string name() { return "group walk, a warp to a leaf"; }
};

}  // namespace

template <class Real>
std::unique_ptr<CurveOrder<Real>> make_gpu_curve_order(Device& device) {
  return std::make_unique<CurveOrderOn<Real, GpuLoops>>(device);
}

template <class Real>
std::unique_ptr<Octree<Real>> make_gpu_octree(Device& device, Opening opening, double softening) {
  return std::make_unique<OctreeOn<Real, GpuLoops, GpuWalker>>(device, opening, softening,
                                                               GpuWalker{CudaDevice::of(device)});
}

template std::unique_ptr<CurveOrder<double>> make_gpu_curve_order(Device&);
template std::unique_ptr<CurveOrder<float>> make_gpu_curve_order(Device&);
template std::unique_ptr<Octree<double>> make_gpu_octree(Device&, Opening, double);
template std::unique_ptr<Octree<float>> make_gpu_octree(Device&, Opening, double);

}  // namespace scalelab::nbody

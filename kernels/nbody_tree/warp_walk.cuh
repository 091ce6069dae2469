#pragma once

#include <string>

#include "backends/cuda/cuda_device.hpp"
#include "kernels/nbody_tree/walk_schedule.cuh"

namespace scalelab::nbody {

/// A GPU's `Walker`, which tree_kernels.hpp describes.
class GpuWalker {
 public:
  static constexpr TreeShape shape = gpu_tree;

  explicit GpuWalker(Device& device)
      : device_(&CudaDevice::of(device)), groups_(*device_), claims_(device, 2) {}

  template <class Real>
  void take_tree(View<const Cell<Real>> cells, const Extent<Real>* extents) {
    groups_.fill(cells, extents);
  }

  template <class Real>
  void head_start(const Walk<Real>& walk);
  template <class Real>
  void operator()(const Walk<Real>& walk);

  static std::string name() { return "group walk, a warp to a group"; }

 private:
  /// What the next walk is: one by itself, the late launch of a head start, or the one after that.
  enum class Stage { plain, late, closing };

  /// Launches `waves` times as many blocks as the GPU holds.
  template <class Real>
  void launch(const Walk<Real>& walk, WalkSchedule schedule, int waves, cudaStream_t stream);

  View<Claims> early_claims() { return claims_.view().first(1); }
  View<Claims> plain_claims() { return claims_.view().slice(1, 1); }

  CudaDevice* device_;
  GroupList groups_;
  Buffer<Claims> claims_;
  CudaStream side_stream_ = make_stream(StreamPriority::normal);
  Stage stage_ = Stage::plain;
};

}  // namespace scalelab::nbody

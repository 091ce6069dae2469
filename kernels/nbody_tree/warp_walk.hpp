#pragma once

#include <string>

#include "core/buffer.hpp"
#include "kernels/nbody_tree/cells.hpp"

namespace scalelab::nbody {

/// A GPU's `Walker`, which tree_kernels.hpp describes.
class GpuWalker {
 public:
  static constexpr TreeShape shape = gpu_tree;

  explicit GpuWalker(Device& device) : device_(&device), claimed_(device, 1) {}

  template <class Real>
  void operator()(const Walk<Real>& walk, Index cells);

  static std::string name() { return "group walk, a warp to a group"; }

 private:
  Device* device_;
  Buffer<int> claimed_;
};

}  // namespace scalelab::nbody

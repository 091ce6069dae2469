#pragma once

#include <memory>
#include <span>

#include "core/device.hpp"
#include "core/view.hpp"

namespace scalelab::keys {

/// Brings a few values to the host. Unlike a download, it leaves the device working on whatever it was given
/// between `start` and `await`.
class ReadBack {
 public:
  virtual ~ReadBack() = default;

  /// Takes the values as the work given so far leaves them.
  virtual void start() = 0;
  /// What is returned is valid until the next `start`.
  virtual std::span<const double> await() = 0;
};

/// `values` are borrowed, and there is at least one.
std::unique_ptr<ReadBack> make_cpu_read_back(View<const double> values);
std::unique_ptr<ReadBack> make_gpu_read_back(Device& device, View<const double> values);

inline std::unique_ptr<ReadBack> make_read_back(Device& device, View<const double> values) {
  return device.kind() == DeviceKind::gpu ? make_gpu_read_back(device, values) : make_cpu_read_back(values);
}

}  // namespace scalelab::keys

#pragma once

#include "core/device.hpp"

namespace scalelab {

/// The rank's CPU cores and their memory. Every call has finished when it returns.
class HostDevice : public Device {
 public:
  DeviceKind kind() const override { return DeviceKind::cpu; }
  bool shares_host_memory() const override { return true; }

  void* allocate(MemorySpace space, Index bytes) override;
  void release(MemorySpace space, void* memory) noexcept override;
  void upload(void* to, const void* from, Index bytes) override;
  void download(void* to, const void* from, Index bytes) override;
  void copy(const StridedCopy& copy) override;
  void fill(void* to, std::byte value, Index bytes) override;
  void synchronize() override {}
  std::unique_ptr<Stopwatch> make_stopwatch() override;
};

}  // namespace scalelab

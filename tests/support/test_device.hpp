#pragma once

#include <functional>
#include <span>
#include <unordered_map>

#include "backends/host_device.hpp"

namespace scalelab::test {

/// The CPU, as unforgiving as a GPU: mirrors have two sides, so a forgotten transfer shows, and new memory
/// is full of NaN.
class TestDevice final : public HostDevice {
 public:
  using Tamper = std::function<void(std::span<std::byte>)>;

  /// `tamper` gets to change the bytes of every later download.
  void tamper_with_downloads(Tamper tamper) { tamper_ = std::move(tamper); }
  /// The most device memory held at once.
  Index peak_bytes() const { return peak_bytes_; }

  bool shares_host_memory() const override { return false; }
  void* allocate(MemorySpace space, Index bytes) override;
  void release(MemorySpace space, void* memory) noexcept override;
  void download(void* to, const void* from, Index bytes) override;

 private:
  Tamper tamper_;
  std::unordered_map<void*, Index> sizes_;
  Index held_bytes_ = 0;
  Index peak_bytes_ = 0;
};

}  // namespace scalelab::test

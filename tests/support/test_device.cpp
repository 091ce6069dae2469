#include "tests/support/test_device.hpp"

namespace scalelab::test {

void* TestDevice::allocate(MemorySpace space, Index bytes) {
  void* memory = HostDevice::allocate(space, bytes);
  fill(memory, std::byte{0xff}, bytes);
  held_bytes_ += sizes_[memory] = space == MemorySpace::device ? bytes : 0;
  peak_bytes_ = std::max(peak_bytes_, held_bytes_);
  return memory;
}

void TestDevice::release(MemorySpace space, void* memory) noexcept {
  held_bytes_ -= sizes_.extract(memory).mapped();
  HostDevice::release(space, memory);
}

void TestDevice::download(void* to, const void* from, Index bytes) {
  HostDevice::download(to, from, bytes);
  if (tamper_) tamper_({static_cast<std::byte*>(to), static_cast<std::size_t>(bytes)});
}

}  // namespace scalelab::test

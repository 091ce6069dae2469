#pragma once

#include "core/growing_buffer.hpp"

// The few figures that pass between host and device in a step go through staging memory, which kernels read
// and write directly. An upload or a download would wait for the device twice.

namespace scalelab::nbody {

/// Host memory that kernels can reach.
template <class T>
class Mailbox {
 public:
  explicit Mailbox(Device& device) : device_(&device) {}

  /// For a kernel to write to. The contents are lost.
  T* room_for(Index size) {
    if (size > buffer_.size()) buffer_ = Buffer<T>(*device_, size + size / 2, MemorySpace::staging);
    size_ = size;
    return buffer_.view().address();
  }

  /// Waits for the device. The result is valid until the mailbox is next filled.
  std::span<const T> collect() const {
    device_->synchronize();
    return {buffer_.view().address(), static_cast<std::size_t>(size_)};
  }

  /// For a kernel that reads each value once. No kernel may still be reading what was posted before.
  const T* post(std::span<const T> values) {
    T* const posted = room_for(std::ssize(values));
    std::ranges::copy(values, posted);
    return posted;
  }

 private:
  Device* device_;
  Buffer<T> buffer_;
  Index size_ = 0;
};

struct CopyWord {
  const std::uint32_t* from;
  std::uint32_t* to;

  constexpr void operator()(Index k) const { to[k] = from[k]; }
};

/// A table from the host that kernels read many times, and so from the device's own memory.
template <class T>
class PostedTable {
  static_assert(alignof(T) % alignof(std::uint32_t) == 0);

 public:
  explicit PostedTable(Device& device) : device_(&device), mailbox_(device), on_device_(device) {}

  /// Does not wait, so the device must have been waited for since the last call.
  template <class Loops>
  const T* post(Loops& loops, std::span<const T> values) {
    const T* const posted = mailbox_.post(values);
    if (device_->kind() == DeviceKind::cpu) return posted;
    const View<T> table = on_device_.resize(std::ssize(values));
    loops.for_each(table.bytes() / bytes_of<std::uint32_t>,
                   CopyWord{reinterpret_cast<const std::uint32_t*>(posted),
                            reinterpret_cast<std::uint32_t*>(table.address())});
    return table.address();
  }

 private:
  Device* device_;
  Mailbox<T> mailbox_;
  GrowingBuffer<T> on_device_;
};

}  // namespace scalelab::nbody

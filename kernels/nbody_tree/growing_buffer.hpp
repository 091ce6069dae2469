#pragma once

#include "core/buffer.hpp"

namespace scalelab::nbody {

/// With a little to spare, so that a count that creeps up seldom allocates.
constexpr Index capacity_for(Index size) { return size + size / 32 + 64; }

/// Device memory for a count that depends on the data. It never shrinks, and every sample repeats the same
/// steps, so only the warm-up allocates.
template <class T>
class GrowingBuffer {
 public:
  explicit GrowingBuffer(Device& device) : device_(device) {}

  Index size() const { return size_; }
  View<T> view() { return buffer_.view().first(size_); }
  View<const T> view() const { return buffer_.view().first(size_); }

  /// The contents are lost.
  View<T> resize(Index size) {
    if (size > buffer_.size()) {
      buffer_ = {};
      buffer_ = Buffer<T>(device_, capacity_for(size));
    }
    size_ = size;
    return view();
  }

  /// Keeps the contents, and returns the new elements.
  View<T> append(Index count) {
    if (size_ + count > buffer_.size()) {
      Buffer<T> larger(device_, capacity_for(size_ + count));
      copy(device_, larger.view().first(size_), view());
      buffer_ = std::move(larger);
    }
    size_ += count;
    return view().slice(size_ - count, count);
  }

  View<T> assign(std::span<const T> values) {
    upload(device_, resize(std::ssize(values)), values);
    return view();
  }

  /// Waits for the device.
  T fetch(Index index) const {
    T value{};
    download(device_, std::span(&value, 1), view().slice(index, 1));
    return value;
  }

 private:
  Device& device_;
  Buffer<T> buffer_;
  Index size_ = 0;
};

}  // namespace scalelab::nbody

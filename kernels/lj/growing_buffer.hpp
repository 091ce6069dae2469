#pragma once

#include "core/buffer.hpp"

namespace scalelab::lj {

/// Device memory for a count that changes as atoms move. It never shrinks, so a run that repeats the
/// warm-up allocates nothing.
template <class T>
class GrowingBuffer {
 public:
  /// What is allocated, over what was asked for.
  static constexpr double headroom = 17.0 / 16;

  explicit GrowingBuffer(Device& device) : device_(&device) {}

  Index size() const { return size_; }
  View<T> view() { return buffer_.view().first(size_); }
  View<const T> view() const { return buffer_.view().first(size_); }

  /// Only the first `keep` elements are sure to survive.
  View<T> resize(Index size, Index keep = 0) {
    if (size > buffer_.size()) {
      if (keep == 0) buffer_ = {};  // Or both would be held at once.
      Buffer<T> larger(*device_, static_cast<Index>(static_cast<double>(size) * headroom) + 16);
      copy(*device_, larger.view().first(keep), buffer_.view().first(keep));
      buffer_ = std::move(larger);
    }
    size_ = size;
    return view();
  }

 private:
  Device* device_;
  Buffer<T> buffer_;
  Index size_ = 0;
};

}  // namespace scalelab::lj

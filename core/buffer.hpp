#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/device.hpp"
#include "core/view.hpp"

namespace scalelab {

/// Owned, uninitialised device memory. The device must outlive it.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(Device& device, Index size, MemorySpace space = MemorySpace::device)
      : memory_(size > 0 ? static_cast<T*>(device.allocate(space, size * bytes_of<T>)) : nullptr,
                Release{&device, space}),
        size_(size) {}

  Index size() const { return memory_ ? size_ : 0; }
  View<T> view() { return {memory_.get(), size()}; }
  View<const T> view() const { return {memory_.get(), size()}; }

 private:
  struct Release {
    Device* device;
    MemorySpace space;
    void operator()(T* memory) const noexcept { device->release(space, memory); }
  };
  std::unique_ptr<T, Release> memory_;
  Index size_ = 0;
};

inline void require_same_size(Index to, Index from) {
  if (to != from) throw std::length_error("a copy's two sides differ in size");
}

template <class T>
void upload(Device& device, View<T> to, std::span<const std::type_identity_t<T>> from) {
  require_same_size(to.size(), std::ssize(from));
  if (!to.empty()) device.upload(to.address(), from.data(), to.bytes());
}

template <class T>
void download(Device& device, std::span<std::remove_const_t<T>> to, View<T> from) {
  require_same_size(std::ssize(to), from.size());
  if (!to.empty()) device.download(to.data(), from.address(), from.bytes());
}

template <class T>
std::vector<std::remove_const_t<T>> download(Device& device, View<T> from) {
  std::vector<std::remove_const_t<T>> values(from.size());
  download(device, std::span(values), from);
  return values;
}

template <class T>
void copy(Device& device, View<T> to, ConstView<T> from) {
  require_same_size(to.size(), from.size());
  if (!to.empty()) device.copy({to.address(), to.bytes(), from.address(), to.bytes(), to.bytes(), 1});
}

template <class T>
void copy(Device& device, MatrixView<T> to, MatrixView<const T> from) {
  require_same_size(to.rows, from.rows);
  require_same_size(to.columns, from.columns);
  if (to.elements.empty()) return;
  device.copy({to.elements.address(), to.stride * bytes_of<T>, from.elements.address(),
               from.stride * bytes_of<T>, to.columns * bytes_of<T>, to.rows});
}

template <class T>
void fill_zero(Device& device, View<T> to) {
  if (!to.empty()) device.fill(to.address(), std::byte{0}, to.bytes());
}

/// Sets every bit: NaN in floating point, -1 in integers. An element left unwritten then fails the check.
template <class T>
void poison(Device& device, View<T> to) {
  if (!to.empty()) device.fill(to.address(), std::byte{0xff}, to.bytes());
}

/// An input or a result, with a side that the host can index. On the CPU both sides are one memory and
/// the transfers do nothing, so a step must not write to a mirror whose host side is still needed.
template <class T>
class MirroredBuffer {
 public:
  MirroredBuffer() = default;
  MirroredBuffer(Device& device, Index size)
      : device_(&device),
        on_device_(device, size),
        on_host_(device, device.shares_host_memory() ? 0 : size, MemorySpace::staging) {}

  Index size() const { return on_device_.size(); }
  View<T> view() { return on_device_.view(); }
  View<const T> view() const { return on_device_.view(); }

  std::span<T> host() { return {(has_two_sides() ? on_host_ : on_device_).view().address(), extent()}; }
  std::span<const T> host() const {
    return {(has_two_sides() ? on_host_ : on_device_).view().address(), extent()};
  }

  void upload() {
    if (has_two_sides()) scalelab::upload(*device_, view(), host());
  }
  void download() {
    if (has_two_sides()) scalelab::download(*device_, host(), view());
  }

 private:
  bool has_two_sides() const { return on_host_.size() > 0; }
  std::size_t extent() const { return static_cast<std::size_t>(size()); }

  Device* device_ = nullptr;
  Buffer<T> on_device_;
  Buffer<T> on_host_;
};

}  // namespace scalelab

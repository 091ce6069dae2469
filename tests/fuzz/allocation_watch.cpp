#include "tests/fuzz/allocation_watch.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

namespace {

thread_local scalelab::fuzz::Allocations allocations;

}  // namespace

scalelab::fuzz::Allocations scalelab::fuzz::take_allocations() { return std::exchange(allocations, {}); }

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  allocations = {std::max(allocations.largest, bytes), allocations.total + bytes};
  // A reader that believes a header fails its test, and does not take the machine's memory.
  constexpr std::size_t most = std::size_t{1} << 30U;
  return bytes > most ? nullptr : std::malloc(std::max<std::size_t>(1, bytes));
}

void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

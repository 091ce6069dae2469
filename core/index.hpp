#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace scalelab {

/// Every size, offset and count. Narrower types appear only where a library demands them.
using Index = std::int64_t;

template <class T>
inline constexpr Index bytes_of = static_cast<Index>(sizeof(T));

/// The indices from `begin` up to, and without, `end`.
struct Range {
  Index begin = 0;
  Index end = 0;

  constexpr Index size() const { return end - begin; }
  constexpr bool empty() const { return end <= begin; }
  constexpr bool contains(Index index) const { return begin <= index && index < end; }
  friend constexpr bool operator==(const Range&, const Range&) = default;
};

constexpr Range intersect(Range a, Range b) {
  const Index begin = std::max(a.begin, b.begin);
  return {begin, std::max(begin, std::min(a.end, b.end))};
}

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index multiple) { return ceil_div(value, multiple) * multiple; }

template <class To, class From>
To narrow(From value) {
  if (!std::in_range<To>(value)) {
    throw std::overflow_error(std::to_string(value) + " is too large for a library's " +
                              std::to_string(8 * sizeof(To)) + "-bit argument");
  }
  return static_cast<To>(value);
}

}  // namespace scalelab

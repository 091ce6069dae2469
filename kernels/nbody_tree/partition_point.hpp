#pragma once

#include "core/index.hpp"

namespace scalelab::nbody {

/// The first index of `range` for which `is_before` is false. The standard searches do not run on a GPU.
template <class Predicate>
constexpr Index partition_point(Range range, Predicate is_before) {
  while (!range.empty()) {
    const Index middle = range.begin + range.size() / 2;
    range = is_before(middle) ? Range{middle + 1, range.end} : Range{range.begin, middle};
  }
  return range.begin;
}

}  // namespace scalelab::nbody

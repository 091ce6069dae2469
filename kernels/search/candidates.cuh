#pragma once

#include "core/index.hpp"

namespace scalelab::search {

struct alignas(8) ScoredPosition {
  /// The position counts from the round's first.
  int position;
  float score;
};

/// What a round's filter found for each query, in any order.
struct Candidates {
  ScoredPosition* slots;
  /// A count goes on past the capacity, which tells of the overflow.
  int* counts;
  int capacity;

  __device__ ScoredPosition* of(Index query) const { return slots + query * capacity; }
};

}  // namespace scalelab::search

#pragma once

#include "core/index.hpp"

namespace scalelab {

/// `total` indices cut into `parts` consecutive ranges whose sizes differ by at most one, larger ones first.
/// With more parts than indices the last are empty.
class BlockPartition {
 public:
  constexpr BlockPartition(Index total, Index parts)
      : smaller_(total / parts), larger_parts_(total % parts) {}

  constexpr Range range(Index part) const { return {begin(part), begin(part + 1)}; }
  constexpr Index largest() const { return range(0).size(); }

  constexpr int owner(Index index) const {
    const Index in_larger = larger_parts_ * (smaller_ + 1);
    return static_cast<int>(index < in_larger ? index / (smaller_ + 1)
                                              : larger_parts_ + (index - in_larger) / smaller_);
  }

 private:
  constexpr Index begin(Index part) const { return part * smaller_ + std::min(part, larger_parts_); }

  Index smaller_;
  Index larger_parts_;
};

}  // namespace scalelab

#pragma once

#include <span>
#include <vector>

#include "core/index.hpp"

namespace scalelab::search {

/// A filter sees the vector v as scale (v - centre). Any frame gives the right answer; one that brings most
/// of the base near length 1 lets few candidates through.
struct FilterFrame {
  std::vector<double> centre;
  /// A power of two from 2^-500 to 2^470.
  double scale = 1;
};

/// Takes the medians of a sample, which outliers do not move.
template <class Real>
FilterFrame choose_frame(std::span<const Real> base, Index dim);

/// The order in which a shard is scanned: by a stride near the golden section, so that every prefix is
/// spread evenly over the rows. In the order given, a sorted base could make every vector the nearest so far.
class ScanOrder {
 public:
  explicit ScanOrder(Index rows);

  constexpr Index row_at(Index position) const {
    if (rows_ <= Index{1} << 31) return position * stride_ % rows_;
    return static_cast<Index>(static_cast<__int128_t>(position) * stride_ % rows_);
  }

 private:
  Index rows_;
  Index stride_;
};

}  // namespace scalelab::search

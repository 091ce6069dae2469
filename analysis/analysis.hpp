#pragma once

#include "analysis/blocks.hpp"
#include "analysis/curves.hpp"

namespace scalelab {

/// Every number that a report shows. The formats only lay them out.
struct Analysis {
  std::vector<Curve> curves;
  std::vector<ProblemBlock> blocks;

  const Point& point_of(const BlockRow& row) const { return curves[row.curve].points[row.point]; }
};

inline Analysis analyse(const std::vector<SourcedRecord>& records, bool loose_are_weak = false) {
  Analysis analysis{.curves = make_curves(records, loose_are_weak)};
  analysis.blocks = make_blocks(analysis.curves);
  return analysis;
}

}  // namespace scalelab

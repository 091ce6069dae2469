#pragma once

#include <vector>

#include "core/exchange.hpp"

// Every pair of bodies once, on a ring of ranks that each own one block of a BlockPartition.
//
// A block *visits* the ranks to its right, one in each stage, until it is half-way round. Its *reactions*,
// the sums of what the hosts' bodies do to it, follow one stage behind and then go straight home. So whatever
// travels in a stage was ready before it and is needed only after it. The pairs within a rank's own block are
// split over the first and last stages, to hide the first visitor's coming and the reactions' return.

namespace scalelab {

/// Each of `rows` with each of `columns`; in a `triangle` they are one range, and a row pairs with the
/// columns before it. Rows count from the start of the rank's own block, and columns from that of the stage's
/// block.
struct RingPairs {
  Range rows;
  Range columns;
  bool triangle = false;
};

struct RingStage {
  /// Whose bodies are the columns, and how many it has: a visitor, or in the first and last stages the rank.
  int block = 0;
  Index block_size = 0;
  std::vector<RingPairs> pairs;
  /// Passes this stage's block on, and receives the next stage's.
  Exchange bodies;
  /// Passes on the reactions of the stage before, and receives those that this stage's block has gathered.
  Exchange reactions;
};

std::vector<RingStage> ring_plan(Index bodies, int ranks, int rank);

}  // namespace scalelab

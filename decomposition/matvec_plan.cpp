#include "decomposition/matvec_plan.hpp"

namespace scalelab {

ProcessGrid matvec_grid(Index rows, Index columns, int ranks) {
  return summa_grid({rows, columns, std::max(rows, columns)}, ranks);
}

Exchange plan_feedback(Index n, ProcessGrid grid, int rank) {
  const SummaBlocks mine = summa_blocks({n, n, n}, grid, rank);
  const Range sent = intersect(mine.rows, mine.columns);
  Exchange exchange;
  for (int peer = 0; peer < grid.rows; ++peer) {
    const Range received = intersect(BlockPartition(n, grid.rows).range(peer), mine.columns);
    if (!sent.empty()) exchange.sends.push_back({peer, sent.begin - mine.rows.begin, sent.size()});
    if (!received.empty())
      exchange.receives.push_back({peer, received.begin - mine.columns.begin, received.size()});
  }
  return exchange;
}

}  // namespace scalelab

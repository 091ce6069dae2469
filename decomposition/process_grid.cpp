#include "decomposition/process_grid.hpp"

namespace scalelab {

ProcessGrid cheapest_grid(int ranks, const std::function<double(ProcessGrid)>& cost) {
  ProcessGrid best{ranks, 1};
  for (int columns = 2; columns <= ranks; ++columns) {
    const ProcessGrid grid{ranks / columns, columns};
    if (ranks % columns == 0 && cost(grid) < cost(best)) best = grid;
  }
  return best;
}

}  // namespace scalelab

#include "decomposition/summa_plan.hpp"

#include <cmath>

namespace scalelab {
namespace {

Range in_elements(Range granules, Index granule) {
  return {granules.begin * granule, granules.end * granule};
}

}  // namespace

ProcessGrid summa_grid(ProductShape shape, int ranks, Index granule) {
  return cheapest_grid(ranks, [&](ProcessGrid grid) {
    if (grid.columns > ceil_div(shape.n, granule)) return HUGE_VAL;
    const auto received = [&](Index own_extent, int holders) {
      const Index fewest_held = shape.k / holders;
      return static_cast<double>(own_extent) * static_cast<double>(shape.k - fewest_held);
    };
    return received(ceil_div(shape.m, grid.rows), grid.columns) +
           received(ceil_div(shape.n, grid.columns), grid.rows);
  });
}

SummaBlocks summa_blocks(ProductShape shape, ProcessGrid grid, int rank, Index granule) {
  const int row = grid.row_of(rank);
  const int column = grid.column_of(rank);
  const auto cut = [&](Index extent, int parts, int part) {
    return in_elements(BlockPartition(ceil_div(extent, granule), parts).range(part), granule);
  };
  return {.rows = BlockPartition(shape.m, grid.rows).range(row),
          .columns = cut(shape.n, grid.columns, column),
          .a_columns = cut(shape.k, grid.columns, column),
          .b_rows = cut(shape.k, grid.rows, row)};
}

std::vector<Panel> summa_panels(Index k, ProcessGrid grid, Index widest, Index granule) {
  const Index granules = ceil_div(k, granule);
  const BlockPartition of_a(granules, grid.columns);
  const BlockPartition of_b(granules, grid.rows);
  std::vector<Panel> panels;
  for (Index begin = 0; begin < granules;) {
    const int a_owner = of_a.owner(begin);
    const int b_owner = of_b.owner(begin);
    const Index length = std::min(of_a.range(a_owner).end, of_b.range(b_owner).end) - begin;
    // Equal pieces, because a thin remainder would multiply slowly.
    const Index pieces = ceil_div(length, widest / granule);
    for (Index piece = 0; piece < pieces; ++piece) {
      const Range part = BlockPartition(length, pieces).range(piece);
      panels.push_back({in_elements({begin + part.begin, begin + part.end}, granule), a_owner, b_owner});
    }
    begin += length;
  }
  return panels;
}

}  // namespace scalelab

#pragma once

#include <vector>

#include "decomposition/partition.hpp"
#include "decomposition/process_grid.hpp"

// SUMMA computes C = A B, with A m x k and B k x n, on a grid of ranks that each hold one block of each
// matrix. A *panel* is a range of k: those columns of A travel along the grid's rows, those rows of B along
// its columns, and every rank adds their product to its block of C.

namespace scalelab {

struct ProductShape {
  Index m = 0;
  Index n = 0;
  Index k = 0;
};

/// One rank's blocks: A is rows x a_columns, B is b_rows x columns, and C is rows x columns.
struct SummaBlocks {
  Range rows;
  Range columns;
  Range a_columns;
  Range b_rows;
};

struct Panel {
  Range inner;
  /// The grid column that holds this part of A, and the grid row that holds this part of B.
  int a_owner = 0;
  int b_owner = 0;
};

/// The grid on which the busiest rank receives the fewest elements, of those that give each a granule of n.
ProcessGrid summa_grid(ProductShape shape, int ranks, Index granule = 1);

/// n and k are cut in whole granules, so their last blocks may reach past the matrix.
SummaBlocks summa_blocks(ProductShape shape, ProcessGrid grid, int rank, Index granule = 1);

/// Covers 0..k in order, with panels of at most `widest` that each lie in one block of A and one of B.
/// `widest` is a multiple of the granule, as the panels will be.
std::vector<Panel> summa_panels(Index k, ProcessGrid grid, Index widest, Index granule = 1);

}  // namespace scalelab

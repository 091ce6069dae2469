#pragma once

#include <functional>

namespace scalelab {

/// Ranks laid out row by row.
struct ProcessGrid {
  int rows = 1;
  int columns = 1;

  int row_of(int rank) const { return rank / columns; }
  int column_of(int rank) const { return rank % columns; }
  friend bool operator==(const ProcessGrid&, const ProcessGrid&) = default;
};

/// The grid of exactly `ranks` ranks with the least cost; of equals, the one with the most rows.
ProcessGrid cheapest_grid(int ranks, const std::function<double(ProcessGrid)>& cost);

}  // namespace scalelab

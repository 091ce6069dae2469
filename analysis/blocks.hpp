#pragma once

#include "analysis/curves.hpp"

namespace scalelab {

struct BlockRow {
  /// Such as "CPU, 16 cores" or "2 x H100".
  std::string label;
  /// Positions in the curves that the block was made from.
  std::size_t curve = 0;
  std::size_t point = 0;
};

/// One problem on everything that it ran on: CPU rows, then GPU rows.
struct ProblemBlock {
  /// The `problem` key, if that is what put the rows together.
  std::string name;
  std::vector<BlockRow> rows;
  /// The fastest comparable CPU row.
  std::optional<std::size_t> best_cpu_row;
};

/// Also sets each point's ratio to the best CPU row of its problem.
std::vector<ProblemBlock> make_blocks(std::vector<Curve>& curves);

/// "NVIDIA H100 80GB HBM3" as "H100".
std::string short_gpu_name(const std::string& model);

}  // namespace scalelab

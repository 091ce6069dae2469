#pragma once

#include "core/communicator.hpp"
#include "core/precision.hpp"
#include "core/workload.hpp"
#include "decomposition/matvec_plan.hpp"
#include "formats/array_file.hpp"

namespace scalelab::matvec {

struct Setup {
  Index rows = 0;
  Index columns = 0;
  ProcessGrid grid;
  Precision precision = Precision::f64;
  Index seed = 0;
  /// The files of A and x; none when they are generated.
  std::vector<std::string> inputs;

  bool is_square() const { return rows == columns; }
  Block block_of(int rank) const {
    const SummaBlocks blocks = summa_blocks({rows, columns, columns}, grid, rank);
    return {blocks.rows, blocks.columns};
  }
};

MemoryNeed power_steps_memory(const Setup& setup);

/// Steps of the power method: y = A x, and for a square A then x = y / max |y|.
std::unique_ptr<Instance> make_power_steps(const Setup& setup, Communicator& world);

}  // namespace scalelab::matvec

#pragma once

#include "core/communicator.hpp"
#include "core/precision.hpp"
#include "core/workload.hpp"
#include "decomposition/summa_plan.hpp"

namespace scalelab {

struct SummaSetup {
  ProductShape shape;
  ProcessGrid grid;
  /// n and k are padded with zeros to a multiple of it.
  Index granule = 1;
  Index widest_panel = 0;
  Precision precision = Precision::f64;
  Index seed = 0;
  /// The files of A and B; none when they are generated.
  std::vector<std::string> inputs;

  /// These include the padding.
  SummaBlocks blocks_of(int rank) const { return summa_blocks(shape, grid, rank, granule); }
  Index padded_k() const { return round_up(shape.k, granule); }
  std::vector<Panel> panels(Index widest) const { return summa_panels(shape.k, grid, widest, granule); }
};

MemoryNeed summa_memory(const SummaSetup& setup);

std::unique_ptr<Instance> make_summa(const SummaSetup& setup, Communicator& world);

}  // namespace scalelab

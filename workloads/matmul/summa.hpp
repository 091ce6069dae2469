#pragma once

#include "core/communicator.hpp"
#include "core/precision.hpp"
#include "core/workload.hpp"
#include "decomposition/summa_plan.hpp"

namespace scalelab {

struct SummaSetup {
  ProductShape shape;
  ProcessGrid grid;
  Index widest_panel = 0;
  Precision precision = Precision::f64;
  Index seed = 0;
  /// The files of A and B; none when they are generated.
  std::vector<std::string> inputs;
};

MemoryNeed summa_memory(const SummaSetup& setup);

std::unique_ptr<Instance> make_summa(const SummaSetup& setup, Communicator& world);

}  // namespace scalelab

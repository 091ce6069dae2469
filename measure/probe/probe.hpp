#pragma once

#include "backends/mpi/mpi_session.hpp"
#include "core/device.hpp"
#include "model/machine.hpp"

namespace scalelab::probe {

struct Request {
  /// Default: the CPU, and the GPU if every rank sees one.
  std::optional<DeviceKind> only;
  /// Tries the links between ranks on one GPU, and stores no speed.
  bool shares_gpu = false;
};

/// Collective; the result is rank 0's. The capacities are those of that rank's node, on the cores of all the
/// ranks there, and of its GPU. Links are measured between the ranks, one for each GPU.
Machine probe_machine(const MpiSession& session, const Request& request);

}  // namespace scalelab::probe

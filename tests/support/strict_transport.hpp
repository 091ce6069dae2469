#pragma once

#include <memory>

#include "core/transport.hpp"

namespace scalelab::test {

/// MPI, made to fail wherever NCCL might. Sends are synchronous; operations run one at a time in the order
/// started, across split transports too; sizes are compared; what is being received is NaN until `finish`;
/// and what is being sent must not change. An operation that waits `patience_seconds` counts as a deadlock.
std::unique_ptr<Transport> make_strict_transport(double patience_seconds = 120);

}  // namespace scalelab::test

#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/index.hpp"

namespace scalelab {

struct Send {
  int peer;
  const std::byte* address;
  Index bytes;
};

struct Receive {
  int peer;
  std::byte* address;
  Index bytes;
};

/// The messages of one exchange, as bytes.
struct Transfers {
  std::vector<Send> sends;
  std::vector<Receive> receives;
};

/// NCCL, MPI through pinned host memory, or MPI on the GPU's own pointers.
enum class GpuTransport { nccl, staged_mpi, direct_mpi };

enum class Reduction { sum, max };
enum class RealType { f32, f64 };

constexpr Index element_bytes(RealType type) { return type == RealType::f64 ? 8 : 4; }

/// Communication that has been started.
class Operation {
 public:
  virtual ~Operation() = default;
  /// Gives the library a moment to move data. Does not wait.
  virtual void progress() {}
  /// Work given to the device after this call sees the received data, and may overwrite what was sent.
  virtual void finish() = 0;
};

/// Moves bytes between the device memories of ranks. It sees no empty messages and none to the rank itself.
/// An operation sees all work given to the device before it.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual std::unique_ptr<Operation> exchange(const Transfers& transfers) = 0;
  virtual std::unique_ptr<Operation> broadcast(std::byte* address, Index bytes, int root) = 0;
  virtual std::unique_ptr<Operation> reduce(std::byte* address, Index count, RealType type,
                                            Reduction how) = 0;
  /// Collective. Ranks of one colour form a transport, in their present order.
  virtual std::unique_ptr<Transport> split(int colour) = 0;
  /// True when data moves only inside `progress` and `finish`, on the core that also computes.
  virtual bool needs_progress() const = 0;

  /// True when no call blocks, and only the device ever waits. The transport then times those waits itself,
  /// with fewer events than a stopwatch round each call would take.
  virtual bool times_its_waits() const { return false; }
  /// Their sum since the last call, with those of all transports split from the same one. Waits for the
  /// device.
  virtual double take_wait_seconds() { return 0; }
};

}  // namespace scalelab

#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/device.hpp"

namespace scalelab {

/// Bytes that a rank once received, and where they go. Both ends are in device memory.
struct Delivery {
  std::byte* to;
  const std::byte* from;
  Index bytes;
};

/// A transfer as it would load a rank whose peers are all ready.
struct StandInTransfer {
  std::vector<Delivery> deliveries;
  double wire_seconds = 0;
  /// The bytes and the peers of its busier direction.
  Index port_bytes = 0;
  int peers = 1;
};

/// The moments of one transfer on the device's own timeline, in seconds since the lane's clock was started.
struct TransferMoments {
  /// The device had done the work that was given before the start.
  double ready = 0;
  /// How long after that, and after the transfer before, it got onto the wire.
  double launch_seconds = 0;
  /// The device had done the work that was given before the finish; and it could go on. Both are
  /// the transfer's end if a later one had been finished already.
  double needed = 0;
  double resumed = 0;
};

/// Stands in for a transport while a rank runs alone: it delivers recorded bytes, and notes when.
///
/// On a GPU it does so as NCCL would. A kernel on an urgent stream takes whole multiprocessors for as long as
/// the wire would take, so the work beside it is slowed, and the host's waits are real ones.
class StandInLane {
 public:
  virtual ~StandInLane() = default;

  /// The device must be idle. Transfers are numbered from here, in the order started.
  virtual void start_clock() = 0;
  virtual void start(const StandInTransfer& transfer) = 0;
  virtual void finish(Index transfer) = 0;
  /// Counts as a transfer that is started and finished at once. The device must be idle.
  virtual void note_host_call() = 0;
  /// Waits for the device.
  virtual std::vector<TransferMoments> moments() = 0;
};

std::unique_ptr<StandInLane> make_stand_in_lane(Device& device);
std::unique_ptr<StandInLane> make_gpu_stand_in_lane(Device& device);

}  // namespace scalelab

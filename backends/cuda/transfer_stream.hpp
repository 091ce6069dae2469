#pragma once

#include <vector>

#include "backends/cuda/cuda_device.hpp"

namespace scalelab {

/// The urgent stream on which a rank's transfers run one after another, beside its computation. It orders the
/// two, and keeps the moments at which they met. NCCL and its stand-in in a rehearsal both use it, so that
/// their events cost the same.
class TransferStream {
 public:
  struct Marks {
    /// The device had done the work that was given before the start.
    cudaEvent_t ready = nullptr;
    cudaEvent_t done = nullptr;
    /// The device had done the work that was given before the finish. Null until then.
    cudaEvent_t needed = nullptr;
  };

  explicit TransferStream(CudaDevice& device) : device_(device) {}

  /// Runs what `enqueue` puts on the stream after the device's work so far. Returns the transfer's number.
  Index start(const std::function<void(cudaStream_t)>& enqueue);
  /// Makes the device's further work wait for that transfer. That costs nothing if a later one is finished.
  void finish(Index transfer);
  /// Counts as a transfer that is started and finished at once.
  void note_moment();

  const std::vector<Marks>& marks() const { return marks_; }
  /// Numbers begin at 0 again. No transfer may be under way.
  void clear();

 private:
  CudaDevice& device_;
  CudaStream stream_ = make_stream(StreamPriority::urgent);
  std::vector<Marks> marks_;
  /// The device's further work already waits for the transfers below this number.
  Index awaited_ = 0;
  EventPool events_;
};

}  // namespace scalelab

#include "backends/cuda/transfer_stream.hpp"

namespace scalelab {

Index TransferStream::start(const std::function<void(cudaStream_t)>& enqueue) {
  const Marks marks{.ready = unused_event(), .done = unused_event()};
  device_.record(marks.ready);
  check_cuda(cudaStreamWaitEvent(stream_.get(), marks.ready), "ordering streams");
  enqueue(stream_.get());
  check_cuda(cudaEventRecord(marks.done, stream_.get()), "recording an event");
  marks_.push_back(marks);
  return std::ssize(marks_) - 1;
}

void TransferStream::finish(Index transfer) {
  Marks& marks = marks_.at(transfer);
  if (transfer < awaited_) {
    marks.needed = marks.done;
    return;
  }
  marks.needed = unused_event();
  check_cuda(cudaEventRecord(marks.needed, device_.stream()), "recording an event");
  check_cuda(cudaStreamWaitEvent(device_.stream(), marks.done), "ordering streams");
  awaited_ = transfer + 1;
}

void TransferStream::note_moment() {
  cudaEvent_t now = unused_event();
  device_.record(now);
  marks_.push_back({now, now, now});
}

void TransferStream::clear() {
  marks_.clear();
  awaited_ = 0;
  events_used_ = 0;
}

cudaEvent_t TransferStream::unused_event() {
  if (events_used_ == events_.size()) events_.push_back(make_timing_event());
  return events_[events_used_++].get();
}

}  // namespace scalelab

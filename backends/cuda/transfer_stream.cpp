#include "backends/cuda/transfer_stream.hpp"

namespace scalelab {

Index TransferStream::start(const std::function<void(cudaStream_t)>& enqueue) {
  const Marks marks{.ready = events_.take(), .done = events_.take()};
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
  marks.needed = events_.take();
  check_cuda(cudaEventRecord(marks.needed, device_.stream()), "recording an event");
  check_cuda(cudaStreamWaitEvent(device_.stream(), marks.done), "ordering streams");
  awaited_ = transfer + 1;
}

void TransferStream::note_moment() {
  cudaEvent_t now = events_.take();
  device_.record(now);
  marks_.push_back({now, now, now});
}

void TransferStream::clear() {
  marks_.clear();
  awaited_ = 0;
  events_.take_back();
}

}  // namespace scalelab

#include "core/communicator.hpp"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <set>

#include "core/profile_range.hpp"

namespace scalelab {

/// What a communicator has in common with those split from it.
struct Communicator::Shared {
  Device& device;
  std::unique_ptr<Stopwatch> waiting;
  Traffic traffic;
  std::vector<Operation*> in_flight;
  bool allows_overlap = true;
};

Communicator::Communicator(Device& device, std::unique_ptr<Group> group, std::shared_ptr<Transport> transport)
    : shared_(std::make_shared<Shared>(Shared{device, device.make_stopwatch(), {}, {}})),
      group_(std::move(group)),
      transport_(std::move(transport)) {}

Device& Communicator::device() const { return shared_->device; }

void Communicator::count_sent(Index messages, Index bytes_each) {
  shared_->traffic.messages_sent += messages;
  shared_->traffic.bytes_sent += messages * bytes_each;
}

void Communicator::count_as_waiting(const char* what, const std::function<void()>& work) {
  const ProfileRange range(what);
  if (transport_->times_its_waits()) return work();
  shared_->waiting->start();
  work();
  shared_->waiting->stop();
}

Pending Communicator::launch(const std::function<std::unique_ptr<Operation>()>& begin) {
  Pending pending;
  count_as_waiting("start transfer", [&] { pending.operation_ = begin(); });
  shared_->in_flight.push_back(pending.operation_.get());
  if (!shared_->allows_overlap) finish(std::exchange(pending, {}));
  return pending;
}

void Communicator::allow_overlap(bool allowed) { shared_->allows_overlap = allowed; }

void Communicator::copy_to_self(Transfers& transfers) {
  const auto is_self = [this](const auto& message) { return message.peer == rank(); };
  std::vector<Send> sends;
  std::vector<Receive> receives;
  std::ranges::copy_if(transfers.sends, std::back_inserter(sends), is_self);
  std::ranges::copy_if(transfers.receives, std::back_inserter(receives), is_self);
  if (!std::ranges::equal(sends, receives, {}, &Send::bytes, &Receive::bytes)) {
    throw std::logic_error("an exchange's sends to its own rank do not match its receives");
  }
  for (std::size_t i = 0; i < sends.size(); ++i) {
    const Index bytes = sends[i].bytes;
    device().copy({receives[i].address, bytes, sends[i].address, bytes, bytes, 1});
  }
  std::erase_if(transfers.sends, is_self);
  std::erase_if(transfers.receives, is_self);
}

Pending Communicator::start_transfers(Transfers transfers) {
  const auto is_empty = [](const auto& message) { return message.bytes == 0; };
  std::erase_if(transfers.sends, is_empty);
  std::erase_if(transfers.receives, is_empty);
  copy_to_self(transfers);
  if (transfers.sends.empty() && transfers.receives.empty()) return {};
  for (const Send& send : transfers.sends) count_sent(1, send.bytes);
  return launch([&] { return transport_->exchange(transfers); });
}

Pending Communicator::start_byte_broadcast(std::byte* address, Index bytes, int root) {
  if (size() == 1 || bytes == 0) return {};
  if (rank() == root) count_sent(size() - 1, bytes);
  return launch([&] { return transport_->broadcast(address, bytes, root); });
}

Pending Communicator::start_real_reduction(std::byte* address, Index count, RealType type, Reduction how) {
  if (size() == 1 || count == 0) return {};
  count_sent(1, count * element_bytes(type));
  return launch([&] { return transport_->reduce(address, count, type, how); });
}

Pending Communicator::start_reduction(View<double> values, Reduction how) {
  return start_real_reduction(bytes_at(values), values.size(), RealType::f64, how);
}

Pending Communicator::start_reduction(View<float> values, Reduction how) {
  return start_real_reduction(bytes_at(values), values.size(), RealType::f32, how);
}

void Communicator::finish(Pending pending) {
  if (!pending.operation_) return;
  std::erase(shared_->in_flight, pending.operation_.get());
  count_as_waiting("finish transfer", [&] { pending.operation_->finish(); });
}

bool Communicator::needs_progress() const {
  return transport_->needs_progress() && !shared_->in_flight.empty();
}

void Communicator::progress() {
  if (!needs_progress()) return;
  count_as_waiting("progress", [&] {
    for (Operation* operation : shared_->in_flight) operation->progress();
  });
}

std::shared_ptr<Transport> Communicator::split_transport(int colour) {
  const std::vector<int> colours = group_->gather(colour);
  const Index parts = std::ssize(std::set(colours.begin(), colours.end()));
  // Either the ranks stay as they are, or each is alone and never calls its transport.
  if (parts == 1 || parts == size()) return transport_;
  std::shared_ptr<Transport>& known = split_transports_[colours];
  if (!known) known = transport_->split(colour);
  return known;
}

std::unique_ptr<Communicator> Communicator::split(int colour) {
  std::unique_ptr<Communicator> part;
  on_host([&] {
    auto group = group_->subgroup(colour);
    part = std::make_unique<Communicator>(device(), std::move(group), split_transport(colour));
  });
  part->shared_ = shared_;
  return part;
}

Traffic Communicator::take_traffic() {
  shared_->traffic.wait_seconds += shared_->waiting->take_seconds() + transport_->take_wait_seconds();
  return std::exchange(shared_->traffic, {});
}

void Communicator::on_host(const std::function<void()>& collective) {
  if (!shared_->in_flight.empty()) {
    throw std::logic_error("a host collective while an operation is in flight: NCCL could deadlock");
  }
  device().synchronize();
  if (size() == 1) return collective();
  const ProfileRange range("host collective");
  const auto start = std::chrono::steady_clock::now();
  collective();
  shared_->traffic.wait_seconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Communicator::barrier() {
  on_host([&] { group_->barrier(); });
}

void Communicator::reduce(std::span<double> values, Reduction how) {
  on_host([&] { group_->reduce(values, how); });
}

void Communicator::broadcast_bytes(std::span<std::byte> bytes, int root) {
  on_host([&] { group_->broadcast_bytes(bytes, root); });
}

void Communicator::gather_bytes(std::span<const std::byte> mine, std::span<std::byte> all) {
  on_host([&] { group_->gather_bytes(mine, all); });
}

void Communicator::exchange_bytes(const Transfers& transfers) {
  on_host([&] { group_->exchange_bytes(transfers); });
}

std::vector<Index> Communicator::swap_counts(std::span<const Index> counts) {
  std::vector<Index> swapped;
  on_host([&] { swapped = group_->swap_counts(counts); });
  return swapped;
}

}  // namespace scalelab

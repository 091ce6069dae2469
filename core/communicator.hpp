#pragma once

#include <map>
#include <memory>

#include "core/device.hpp"
#include "core/exchange.hpp"
#include "core/group.hpp"
#include "core/transport.hpp"
#include "core/view.hpp"

namespace scalelab {

/// What a rank's communication cost it. A broadcast counts at its root, once for each receiver; a
/// reduction counts as one message of its size on every rank. Host collectives add to the time alone.
struct Traffic {
  double wait_seconds = 0;
  Index bytes_sent = 0;
  Index messages_sent = 0;
};

/// Communication between `start` and `finish`. Meanwhile, what is being sent may only be read, and what is
/// being received may not be touched.
class [[nodiscard]] Pending {
 private:
  friend class Communicator;
  std::unique_ptr<Operation> operation_;
};

/// A rank's connection to the others: asynchronous on device memory, and a Group on host memory.
///
/// It follows NCCL's rules on every transport. Operations of a communicator and of all split from it may
/// run one after another in the order started, so all ranks start them in one order. Host collectives need
/// every operation finished, and wait for the device.
class Communicator final : public Group {
 public:
  Communicator(Device& device, std::unique_ptr<Group> group, std::shared_ptr<Transport> transport);

  Device& device() const;

  /// Sends are taken from `from`, and receives land in `into`. Both may be one buffer if the ranges differ.
  template <class T>
  Pending start(const Exchange& exchange, ConstView<T> from, View<T> into) {
    Transfers transfers;
    for (const Message& message : exchange.sends) {
      const View<const T> part = from.slice(message.offset, message.count);
      transfers.sends.push_back(
          {message.peer, reinterpret_cast<const std::byte*>(part.address()), part.bytes()});
    }
    for (const Message& message : exchange.receives) {
      const View<T> part = into.slice(message.offset, message.count);
      transfers.receives.push_back({message.peer, bytes_at(part), part.bytes()});
    }
    return start_transfers(std::move(transfers));
  }

  template <class T>
  Pending start_broadcast(View<T> values, int root) {
    return start_byte_broadcast(bytes_at(values), values.bytes(), root);
  }

  /// Reduces in place, and every rank gets the result.
  Pending start_reduction(View<double> values, Reduction how);
  Pending start_reduction(View<float> values, Reduction how);

  void finish(Pending pending);

  /// Without overlap, which is for measuring what it gains, every operation is finished as it is started.
  /// All ranks choose alike. It holds for split communicators too.
  void allow_overlap(bool allowed);

  /// True when transfers stand still unless `progress` is called between pieces of the local work.
  bool needs_progress() const;
  /// Moves every started operation along, those of split communicators too.
  void progress();

  /// Collective. Ranks of one colour form a communicator, in their present order.
  std::unique_ptr<Communicator> split(int colour);

  /// The traffic since the last call, split communicators included. Waits for the device.
  Traffic take_traffic();

  int rank() const override { return group_->rank(); }
  int size() const override { return group_->size(); }
  void barrier() override;
  void reduce(std::span<double> values, Reduction how) override;
  void broadcast_bytes(std::span<std::byte> bytes, int root) override;
  void gather_bytes(std::span<const std::byte> mine, std::span<std::byte> all) override;
  void exchange_bytes(const Transfers& transfers) override;
  std::vector<Index> swap_counts(std::span<const Index> counts) override;
  std::unique_ptr<Group> subgroup(int colour) override { return split(colour); }

 private:
  struct Shared;

  template <class T>
  static std::byte* bytes_at(View<T> view) {
    return reinterpret_cast<std::byte*>(view.address());
  }

  std::shared_ptr<Transport> split_transport(int colour);
  Pending start_transfers(Transfers transfers);
  Pending start_byte_broadcast(std::byte* address, Index bytes, int root);
  Pending start_real_reduction(std::byte* address, Index count, RealType type, Reduction how);
  Pending launch(const std::function<std::unique_ptr<Operation>()>& begin);
  void count_as_waiting(const char* what, const std::function<void()>& work);
  void on_host(const std::function<void()>& collective);
  void copy_to_self(Transfers& transfers);
  void count_sent(Index messages, Index bytes_each);

  std::shared_ptr<Shared> shared_;
  std::unique_ptr<Group> group_;
  std::shared_ptr<Transport> transport_;
  /// The transports of earlier splits, by the colours of all ranks. NCCL takes long to make a communicator,
  /// and gives each its own buffers.
  std::map<std::vector<int>, std::shared_ptr<Transport>> split_transports_;
};

}  // namespace scalelab

#include "measure/rehearsal/thread_ranks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace scalelab {
namespace {

using Parcels = std::vector<Parcel>;

template <class Real>
Parcel reduced(const Parcels& parcels, Reduction how) {
  Parcel result = host_parcel(parcels[0].on_host());
  const std::span sums(reinterpret_cast<Real*>(result.bytes.get()), result.size / bytes_of<Real>);
  for (const Parcel& parcel : std::span(parcels).subspan(1)) {
    if (parcel.size != result.size) throw std::logic_error("the ranks reduce different numbers of values");
    std::transform(sums.begin(), sums.end(), reinterpret_cast<const Real*>(parcel.bytes.get()), sums.begin(),
                   [how](Real a, Real b) { return how == Reduction::sum ? a + b : std::max(a, b); });
  }
  return result;
}

Parcel end_to_end(const Parcels& parcels) {
  std::vector<std::byte> all;
  for (const Parcel& parcel : parcels)
    all.insert(all.end(), parcel.bytes.get(), parcel.bytes.get() + parcel.size);
  return host_parcel(all);
}

/// What a group and a transport have in common: one rank's end of a channel.
class ChannelEnd {
 public:
  ChannelEnd(const ThreadLine& line, Channel channel, bool is_on_host)
      : line_(line),
        channel_(std::make_shared<const Channel>(std::move(channel))),
        member_(narrow<int>(std::ranges::find(channel_->members, line.rank) - channel_->members.begin())),
        is_on_host_(is_on_host) {}

  int member() const { return member_; }
  int size() const { return narrow<int>(channel_->members.size()); }
  Device& device() const { return line_.tape.device(); }

  std::unique_ptr<Operation> exchange(const Transfers& transfers) {
    Call call{.is_on_host = is_on_host_, .channel = channel_};
    std::vector<Tape::Landing> landings;
    // What is empty, or stays with the rank, takes no link.
    const auto note = [&](std::vector<PeerBytes>& messages, int peer, Index bytes) {
      if (bytes > 0 && peer != member_) messages.push_back({channel_->members.at(peer), bytes});
    };
    for (const Send& send : transfers.sends) note(call.sends, send.peer, send.bytes);
    for (const Receive& receive : transfers.receives) {
      note(call.receives, receive.peer, receive.bytes);
      if (receive.bytes > 0) landings.push_back({receive.address, receive.bytes});
    }
    return line_.tape.start(std::move(call), std::move(landings), [&] { return post(transfers); });
  }

  std::unique_ptr<Operation> broadcast(std::byte* address, Index bytes, int root) {
    const bool is_root = member_ == root;
    return collective(
        Primitive::broadcast, bytes, is_root ? std::nullopt : std::optional(Tape::Landing{address, bytes}),
        [&] {
          return is_root ? parcels_of({{root, address, bytes}})[0] : Parcel{};
        },
        [root](const Parcels& parcels) { return parcels[root]; });
  }

  /// Each member gives the parcel that `contribute` makes, and one of them makes the result from all.
  std::unique_ptr<Operation> collective(Primitive operation, Index bytes,
                                        std::optional<Tape::Landing> landing,
                                        const std::function<Parcel()>& contribute,
                                        std::function<Parcel(const Parcels&)> combine,
                                        Range part_of_result = {}) {
    const auto send = [&]() -> Tape::Receiver {
      return [line = line_, round = line_.board.join(*channel_, collectives_++, member_, contribute()),
              combine = std::move(combine), landing, part_of_result]() -> Parcels {
        line.board.await(*round, line.rank);
        if (!landing) return {};
        std::call_once(round->once, [&] { round->result = combine(round->parcels); });
        if (part_of_result.empty()) return {round->result};
        return {
            {{round->result.bytes, round->result.bytes.get() + part_of_result.begin}, part_of_result.size()}};
      };
    };
    return line_.tape.start({operation, is_on_host_, channel_, bytes},
                            landing ? std::vector{*landing} : std::vector<Tape::Landing>{}, send);
  }

  /// Copies what is to be sent, once the device has made it.
  Parcels parcels_of(const std::vector<Send>& sends) const {
    Parcels parcels;
    for (const auto [peer, address, bytes] : sends) {
      if (is_on_host_) {
        parcels.push_back(host_parcel({address, static_cast<std::size_t>(bytes)}));
        continue;
      }
      parcels.push_back(line_.store.allocate(bytes));
      device().copy({parcels.back().bytes.get(), bytes, address, bytes, bytes, 1});
    }
    if (!is_on_host_) device().synchronize();
    return parcels;
  }

  Parcel uploaded(const Parcel& on_host) const {
    Parcel parcel = line_.store.allocate(on_host.size);
    device().upload(parcel.bytes.get(), on_host.bytes.get(), on_host.size);
    return parcel;
  }

  /// The colours go by way of the hosts.
  ChannelEnd split(int colour) {
    std::vector<int> colours(size());
    const bool was_on_host = std::exchange(is_on_host_, true);
    gather(std::as_bytes(std::span(&colour, 1)), std::as_writable_bytes(std::span(colours)));
    is_on_host_ = was_on_host;
    Channel part{fmt::format("{}/{}.{}", channel_->name, collectives_, colour)};
    for (int i = 0; i < size(); ++i) {
      if (colours[i] == colour) part.members.push_back(channel_->members[i]);
    }
    return {line_, std::move(part), is_on_host_};
  }

  void gather(std::span<const std::byte> mine, std::span<std::byte> all) {
    on_host(Primitive::all_gather, mine, all, end_to_end);
  }

  /// A lone member has nobody to wait for, and leaves nothing on its tape.
  void on_host(Primitive operation, std::span<const std::byte> mine, std::span<std::byte> result,
               std::function<Parcel(const Parcels&)> combine, Range part_of_result = {}) {
    if (size() == 1) {
      if (mine.data() != result.data()) std::ranges::copy(mine, result.begin());
      return;
    }
    collective(
        operation, std::ssize(result), Tape::Landing{result.data(), std::ssize(result)},
        [&] { return host_parcel(mine); }, std::move(combine), part_of_result)
        ->finish();
  }

 private:
  Tape::Receiver post(Transfers transfers) {
    const auto is_empty = [](const auto& message) { return message.bytes == 0; };
    std::erase_if(transfers.sends, is_empty);
    std::erase_if(transfers.receives, is_empty);
    Parcels parcels = parcels_of(transfers.sends);
    for (std::size_t i = 0; i < parcels.size(); ++i)
      line_.board.send(*channel_, line_.rank, channel_->members[transfers.sends[i].peer],
                       std::move(parcels[i]));
    std::vector<std::pair<int, Index>> awaited;
    for (const Receive& receive : transfers.receives)
      awaited.emplace_back(channel_->members[receive.peer], receives_[receive.peer]++);
    return [line = line_, channel = channel_, awaited] {
      Parcels received;
      received.reserve(awaited.size());
      for (const auto& [peer, number] : awaited)
        received.push_back(line.board.receive(*channel, peer, line.rank, number));
      return received;
    };
  }

  ThreadLine line_;
  std::shared_ptr<const Channel> channel_;
  int member_;
  bool is_on_host_;
  Index collectives_ = 0;
  /// How many receives from each member have been started. Operations may be finished in any order.
  std::map<int, Index> receives_;
};

class ThreadGroup final : public Group {
 public:
  explicit ThreadGroup(ChannelEnd end) : end_(std::move(end)) {}

  int rank() const override { return end_.member(); }
  int size() const override { return end_.size(); }
  void barrier() override { reduce({}, Reduction::sum); }

  void reduce(std::span<double> values, Reduction how) override {
    end_.on_host(Primitive::all_reduce, std::as_bytes(values), std::as_writable_bytes(values),
                 [how](const Parcels& parcels) { return reduced<double>(parcels, how); });
  }

  void broadcast_bytes(std::span<std::byte> bytes, int root) override {
    if (size() > 1) end_.broadcast(bytes.data(), std::ssize(bytes), root)->finish();
  }

  void gather_bytes(std::span<const std::byte> mine, std::span<std::byte> all) override {
    end_.gather(mine, all);
  }
  void exchange_bytes(const Transfers& transfers) override { end_.exchange(transfers)->finish(); }

  std::vector<Index> swap_counts(std::span<const Index> counts) override {
    if (std::ssize(counts) != size()) throw std::logic_error("swap_counts needs one count for each rank");
    const auto transposed = [](const Parcels& parcels) {
      std::vector<Index> all;
      for (std::size_t to = 0; to < parcels.size(); ++to) {
        for (const Parcel& from : parcels)
          all.push_back(reinterpret_cast<const Index*>(from.bytes.get())[to]);
      }
      return host_parcel(std::as_bytes(std::span(all)));
    };
    std::vector<Index> swapped(counts.size());
    const Index row_bytes = size() * bytes_of<Index>;
    end_.on_host(Primitive::alltoall, std::as_bytes(counts), std::as_writable_bytes(std::span(swapped)),
                 transposed, {rank() * row_bytes, (rank() + 1) * row_bytes});
    return swapped;
  }

  std::unique_ptr<Group> subgroup(int colour) override {
    return std::make_unique<ThreadGroup>(end_.split(colour));
  }

 private:
  ChannelEnd end_;
};

class ThreadTransport final : public Transport {
 public:
  explicit ThreadTransport(ChannelEnd end) : end_(std::move(end)) {}

  int rank() const override { return end_.member(); }
  std::unique_ptr<Operation> exchange(const Transfers& transfers) override {
    return end_.exchange(transfers);
  }

  std::unique_ptr<Operation> broadcast(std::byte* address, Index bytes, int root) override {
    return end_.broadcast(address, bytes, root);
  }

  std::unique_ptr<Operation> reduce(std::byte* address, Index count, RealType type, Reduction how) override {
    const Index bytes = count * element_bytes(type);
    const auto downloaded = [&] {
      Parcel parcel = host_parcel(bytes);
      end_.device().download(parcel.bytes.get(), address, bytes);
      return parcel;
    };
    return end_.collective(Primitive::all_reduce, bytes, Tape::Landing{address, bytes}, downloaded,
                           [this, type, how](const Parcels& parcels) {
                             return end_.uploaded(type == RealType::f64 ? reduced<double>(parcels, how)
                                                                        : reduced<float>(parcels, how));
                           });
  }

  std::unique_ptr<Transport> split(int colour) override {
    return std::make_unique<ThreadTransport>(end_.split(colour));
  }

  /// As MPI does between cores, and NCCL does not, so that workloads cut their work as they would in a run.
  bool needs_progress() const override { return end_.device().kind() == DeviceKind::cpu; }
  /// As NCCL does. The waits that count are those of the replay.
  bool times_its_waits() const override { return !needs_progress(); }

 private:
  ChannelEnd end_;
};

Channel channel_of_all(const std::string& name, int ranks) {
  Channel all{name, std::vector<int>(ranks)};
  std::iota(all.members.begin(), all.members.end(), 0);
  return all;
}

}  // namespace

std::unique_ptr<Group> make_thread_group(const ThreadLine& line, const std::string& name) {
  return std::make_unique<ThreadGroup>(ChannelEnd(line, channel_of_all(name, line.ranks), true));
}

std::unique_ptr<Transport> make_thread_transport(const ThreadLine& line, const std::string& name) {
  return std::make_unique<ThreadTransport>(ChannelEnd(line, channel_of_all(name, line.ranks), false));
}

}  // namespace scalelab

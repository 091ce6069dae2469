#include "tests/support/strict_transport.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <deque>
#include <functional>
#include <thread>

#include "backends/mpi/mpi_support.hpp"

namespace scalelab::test {
namespace {

using Bytes = std::vector<std::byte>;

/// The operations that have been started and not yet run, oldest first.
struct Backlog {
  double patience_seconds;
  std::deque<std::function<void()>> work;
  Index started = 0;

  void run_through(Index ticket) {
    while (started - std::ssize(work) <= ticket) {
      const auto next = std::move(work.front());
      work.pop_front();
      next();
    }
  }

  void wait_for(std::vector<MPI_Request>& requests) const {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(patience_seconds);
    for (int done = 0; done == 0; std::this_thread::yield()) {
      check_mpi(MPI_Testall(narrow<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE),
                "testing");
      if (done == 0 && std::chrono::steady_clock::now() > deadline)
        throw std::logic_error("this deadlocks in NCCL");
    }
    requests.clear();
  }
};

bool is_poison(std::byte byte) { return byte == std::byte{0xff}; }

/// Data travels between private copies, and reaches the caller's memory only in `finish`.
class StrictOperation final : public Operation {
 public:
  StrictOperation(Backlog& backlog, Transfers transfers, bool in_place)
      : backlog_(backlog), ticket_(backlog.started++), transfers_(std::move(transfers)), in_place_(in_place) {
    for (const Send& send : transfers_.sends) sent_.emplace_back(send.address, send.address + send.bytes);
    for (const Receive& receive : transfers_.receives) {
      received_.emplace_back(receive.bytes);
      std::memset(receive.address, 0xff, receive.bytes);
    }
  }

  void exchange(MPI_Comm comm) {
    std::vector<MPI_Request> requests;
    std::vector<Index> announced(received_.size());
    const auto round = [&](const auto& send, const auto& receive) {
      for (std::size_t i = 0; i < sent_.size(); ++i)
        check_mpi(send(i, transfers_.sends[i], &requests.emplace_back()), "sending");
      for (std::size_t i = 0; i < received_.size(); ++i) {
        check_mpi(receive(i, transfers_.receives[i], &requests.emplace_back()), "receiving");
      }
      backlog_.wait_for(requests);
    };
    round(
        [&](std::size_t, const Send& send, MPI_Request* request) {
          return MPI_Issend(&send.bytes, 1, MPI_INT64_T, send.peer, 0, comm, request);
        },
        [&](std::size_t i, const Receive& receive, MPI_Request* request) {
          return MPI_Irecv(&announced[i], 1, MPI_INT64_T, receive.peer, 0, comm, request);
        });
    if (!std::ranges::equal(announced, transfers_.receives, {}, {}, &Receive::bytes)) {
      throw std::logic_error("a send and its receive differ in size");
    }
    round(
        [&](std::size_t i, const Send& send, MPI_Request* request) {
          return MPI_Issend(sent_[i].data(), narrow<int>(send.bytes), MPI_BYTE, send.peer, 0, comm, request);
        },
        [&](std::size_t i, const Receive& receive, MPI_Request* request) {
          return MPI_Irecv(received_[i].data(), narrow<int>(receive.bytes), MPI_BYTE, receive.peer, 0, comm,
                           request);
        });
  }

  void reduce(MPI_Comm comm, Index count, RealType type, Reduction how) {
    std::vector<MPI_Request> requests(1);
    check_mpi(MPI_Iallreduce(sent_[0].data(), received_[0].data(), narrow<int>(count),
                             type == RealType::f64 ? MPI_DOUBLE : MPI_FLOAT,
                             how == Reduction::sum ? MPI_SUM : MPI_MAX, comm, requests.data()),
              "reducing");
    backlog_.wait_for(requests);
  }

  void finish() override {
    backlog_.run_through(ticket_);
    for (std::size_t i = 0; i < sent_.size() && !in_place_; ++i) {
      if (!std::equal(sent_[i].begin(), sent_[i].end(), transfers_.sends[i].address)) {
        throw std::logic_error("memory changed while it was being sent");
      }
    }
    for (std::size_t i = 0; i < received_.size(); ++i) {
      const Receive& receive = transfers_.receives[i];
      if (!std::all_of(receive.address, receive.address + receive.bytes, is_poison)) {
        throw std::logic_error("memory was written while it was being received into");
      }
      std::ranges::copy(received_[i], receive.address);
    }
  }

 private:
  Backlog& backlog_;
  Index ticket_;
  Transfers transfers_;
  bool in_place_;
  std::vector<Bytes> sent_;
  std::vector<Bytes> received_;
};

class StrictTransport final : public Transport {
 public:
  StrictTransport(MpiComm comm, std::shared_ptr<Backlog> backlog)
      : comm_(std::move(comm)), backlog_(std::move(backlog)) {}

  std::unique_ptr<Operation> exchange(const Transfers& transfers) override {
    auto operation = std::make_unique<StrictOperation>(*backlog_, transfers, false);
    backlog_->work.emplace_back([this, started = operation.get()] { started->exchange(comm_.get()); });
    return operation;
  }

  std::unique_ptr<Operation> broadcast(std::byte* address, Index bytes, int root) override {
    Transfers transfers;
    if (rank() != root) transfers.receives.push_back({root, address, bytes});
    for (int peer = 0; peer < comm_.size() && rank() == root; ++peer) {
      if (peer != root) transfers.sends.push_back({peer, address, bytes});
    }
    return exchange(transfers);
  }

  std::unique_ptr<Operation> reduce(std::byte* address, Index count, RealType type, Reduction how) override {
    const Index bytes = count * element_bytes(type);
    auto operation = std::make_unique<StrictOperation>(
        *backlog_, Transfers{{{0, address, bytes}}, {{0, address, bytes}}}, true);
    backlog_->work.emplace_back(
        [=, this, started = operation.get()] { started->reduce(comm_.get(), count, type, how); });
    return operation;
  }

  std::unique_ptr<Transport> split(int colour) override {
    return std::make_unique<StrictTransport>(comm_.split(colour), backlog_);
  }
  int rank() const override { return comm_.rank(); }
  /// So that the workloads take the paths that they take over MPI.
  bool needs_progress() const override { return true; }

 private:
  MpiComm comm_;
  std::shared_ptr<Backlog> backlog_;
};

}  // namespace

std::unique_ptr<Transport> make_strict_transport(double patience_seconds) {
  return std::make_unique<StrictTransport>(MpiComm::world(),
                                           std::make_shared<Backlog>(Backlog{patience_seconds}));
}

}  // namespace scalelab::test

#include "backends/staged_transport.hpp"

#include <map>

#include "core/buffer.hpp"

namespace scalelab {
namespace {

/// Pinning memory is slow, so buffers are kept: after the warm-up no operation allocates.
class StagingPool {
 public:
  explicit StagingPool(Device& device) : device_(device) {}

  Device& device() const { return device_; }

  Buffer<std::byte> take(Index bytes) {
    const auto fitting = idle_.lower_bound(bytes);
    if (fitting != idle_.end()) return std::move(idle_.extract(fitting).mapped());
    // Sizes that depend on the data creep upwards: replace the largest buffer, with room to grow.
    if (!idle_.empty()) idle_.erase(std::prev(idle_.end()));
    return {device_, bytes + bytes / 8, MemorySpace::staging};
  }
  void give_back(Buffer<std::byte> buffer) {
    const Index bytes = buffer.size();
    idle_.emplace(bytes, std::move(buffer));
  }

 private:
  Device& device_;
  std::multimap<Index, Buffer<std::byte>> idle_;
};

class StagedOperation final : public Operation {
 public:
  StagedOperation(StagingPool& pool, Index bytes) : pool_(pool), staging_(pool.take(bytes)) {}

  /// The next `bytes` of the staging buffer, filled from `source` now and copied to `destination` in
  /// `finish`. Either may be null.
  std::byte* stage(const std::byte* source, std::byte* destination, Index bytes) {
    std::byte* on_host = staging_.view().slice(used_, bytes).address();
    used_ += bytes;
    if (source != nullptr) pool_.device().download(on_host, source, bytes);
    if (destination != nullptr) deliveries_.push_back({destination, on_host, bytes});
    return on_host;
  }
  void await(std::unique_ptr<Operation> on_host) { on_host_ = std::move(on_host); }

  void finish() override {
    on_host_->finish();
    for (const Delivery& delivery : deliveries_)
      pool_.device().upload(delivery.to, delivery.from, delivery.bytes);
    pool_.give_back(std::move(staging_));
  }

 private:
  struct Delivery {
    std::byte* to;
    const std::byte* from;
    Index bytes;
  };

  StagingPool& pool_;
  Buffer<std::byte> staging_;
  Index used_ = 0;
  std::vector<Delivery> deliveries_;
  std::unique_ptr<Operation> on_host_;
};

class StagedTransport final : public Transport {
 public:
  StagedTransport(std::shared_ptr<StagingPool> pool, std::unique_ptr<Transport> on_host)
      : pool_(std::move(pool)), on_host_(std::move(on_host)) {}

  std::unique_ptr<Operation> exchange(const Transfers& transfers) override {
    Index bytes = 0;
    for (const Send& send : transfers.sends) bytes += send.bytes;
    for (const Receive& receive : transfers.receives) bytes += receive.bytes;
    auto operation = std::make_unique<StagedOperation>(*pool_, bytes);
    Transfers staged = transfers;
    for (Send& send : staged.sends) send.address = operation->stage(send.address, nullptr, send.bytes);
    for (Receive& receive : staged.receives)
      receive.address = operation->stage(nullptr, receive.address, receive.bytes);
    operation->await(on_host_->exchange(staged));
    return operation;
  }

  std::unique_ptr<Operation> broadcast(std::byte* address, Index bytes, int root) override {
    auto operation = std::make_unique<StagedOperation>(*pool_, bytes);
    std::byte* staged = rank() == root ? operation->stage(address, nullptr, bytes)
                                       : operation->stage(nullptr, address, bytes);
    operation->await(on_host_->broadcast(staged, bytes, root));
    return operation;
  }

  std::unique_ptr<Operation> reduce(std::byte* address, Index count, RealType type, Reduction how) override {
    const Index bytes = count * element_bytes(type);
    auto operation = std::make_unique<StagedOperation>(*pool_, bytes);
    operation->await(on_host_->reduce(operation->stage(address, address, bytes), count, type, how));
    return operation;
  }

  std::unique_ptr<Transport> split(int colour) override {
    return std::make_unique<StagedTransport>(pool_, on_host_->split(colour));
  }

  int rank() const override { return on_host_->rank(); }
  /// The host is in `finish`, and so in the library, while the device computes.
  bool needs_progress() const override { return false; }

 private:
  std::shared_ptr<StagingPool> pool_;
  std::unique_ptr<Transport> on_host_;
};

}  // namespace

std::unique_ptr<Transport> make_staged_transport(Device& device, std::unique_ptr<Transport> on_host) {
  return std::make_unique<StagedTransport>(std::make_shared<StagingPool>(device), std::move(on_host));
}

}  // namespace scalelab

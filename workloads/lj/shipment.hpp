#pragma once

#include <numeric>

#include "core/communicator.hpp"
#include "kernels/lj/lj_kernels.hpp"
#include "workloads/lj/domain.hpp"

namespace scalelab::lj {

/// Which of a rank's atoms go to which neighbouring blocks: to each, those within `margin` of it. With the
/// halo's width these are ghosts; with no margin, atoms that change owner.
template <class Real>
class Shipment {
 public:
  Shipment(const Domain& domain, double margin, Communicator& world)
      : world_(world),
        plan_(domain.halo_plan(world.rank())),
        exchange_of_counts_(plan_.exchange_of_counts()),
        sent_(plan_.outgoing().size()),
        received_(plan_.incoming().size()),
        routes_(world.device(), std::ssize(sent_)),
        core_(domain.region<Real>({0, 0, 0}, -margin)),
        picks_(world.device()) {
    std::vector<Route<Real>> routes;
    for (const Link& link : plan_.outgoing()) routes.push_back(domain.route<Real>(link.offset, margin));
    upload(world.device(), routes_.view(), routes);
  }

  /// Picks from the atoms at `candidates`.
  void select(Kernels<Real>& kernels, View<const Position<Real>> positions, Range candidates) {
    kernels.select(positions, candidates, routing(), picks_, sent_);
  }
  /// Collective. Learns how many will arrive.
  void plan_exchange() {
    swap_counts();
    exchange_ = plan_.exchange(sent_, received_);
  }

  View<const Route<Real>> routes() const { return routes_.view(); }
  Routing<Real> routing() const { return {routes(), core_}; }
  View<const Pick> picks() const { return picks_.view(); }
  const Exchange& exchange() const { return exchange_; }
  Index arriving() const { return std::reduce(received_.begin(), received_.end()); }

  Index sent_to_other_ranks() const {
    Index count = 0;
    for (const Message& message : exchange_.sends) count += message.peer == world_.rank() ? 0 : message.count;
    return count;
  }

 private:
  /// Only neighbours take part: Group::swap_counts would cost more with every rank added.
  void swap_counts() {
    if (world_.size() == 1) {  // A collective would wait for the device once more.
      received_ = sent_;
      return;
    }
    Transfers transfers;
    for (const Message& message : exchange_of_counts_.sends) {
      const auto bytes = std::as_bytes(std::span(sent_).subspan(message.offset, message.count));
      transfers.sends.push_back({message.peer, bytes.data(), std::ssize(bytes)});
    }
    for (const Message& message : exchange_of_counts_.receives) {
      const auto bytes = std::as_writable_bytes(std::span(received_).subspan(message.offset, message.count));
      transfers.receives.push_back({message.peer, bytes.data(), std::ssize(bytes)});
    }
    world_.exchange_bytes(transfers);
  }

  Communicator& world_;
  HaloPlan plan_;
  Exchange exchange_of_counts_;
  Exchange exchange_;
  std::vector<Index> sent_;
  std::vector<Index> received_;
  Buffer<Route<Real>> routes_;
  Region<Real> core_;
  GrowingBuffer<Pick> picks_;
};

}  // namespace scalelab::lj

#include "workloads/search_keys/count_swap.hpp"

namespace scalelab::keys {

CountSwap::CountSwap(Communicator& world)
    : world_(world),
      table_(world.device(), rows * world.size()),
      read_back_(make_read_back(world.device(), table_.view())) {
  fill_zero(world.device(), table_.view());
  for (int peer = 0; peer < world.size(); ++peer) {
    if (peer == world.rank()) continue;
    exchange_.sends.push_back({peer, peer, 1});
    exchange_.receives.push_back({peer, peer, 1});
  }
}

SwappedCounts CountSwap::swap(const std::function<void()>& while_travelling,
                              const std::function<void()>& while_reading) {
  copy(world_.device(), row(Row::arrivals), outgoing());
  fill_zero(world_.device(), row(Row::arrivals).slice(world_.rank(), 1));
  Pending swapping = world_.start(exchange_, outgoing(), row(Row::incoming));
  Pending summing = world_.start_reduction(row(Row::arrivals), Reduction::sum);
  while_travelling();
  world_.finish(std::move(summing));  // On a GPU, the wait for the later one serves both.
  world_.finish(std::move(swapping));
  read_back_->start();
  while_reading();

  const std::span<const double> table = read_back_->await();
  const auto counts_in = [&](Row row) {
    std::vector<Index> counts(world_.size());
    std::ranges::transform(table.subspan(begin_of(row), counts.size()), counts.begin(),
                           [](double count) { return static_cast<Index>(count); });
    return counts;
  };
  return {counts_in(Row::outgoing), counts_in(Row::incoming), std::ranges::max(counts_in(Row::arrivals))};
}

double CountSwap::device_bytes(int ranks) { return static_cast<double>(rows * ranks * bytes_of<double>); }

}  // namespace scalelab::keys

#pragma once

#include <functional>
#include <vector>

#include "core/buffer.hpp"
#include "core/communicator.hpp"
#include "kernels/keys/read_back.hpp"

namespace scalelab::keys {

struct SwappedCounts {
  /// How many queries this rank has for each rank, and how many each other rank has for it.
  std::vector<Index> outgoing;
  std::vector<Index> incoming;
  /// The most that any rank gets from all the others.
  Index most_arrivals = 0;
};

/// Tells the ranks how many queries they will get. The counts travel between the devices, and are then read
/// back, each behind other work.
class CountSwap {
 public:
  explicit CountSwap(Communicator& world);

  /// Where the caller puts its count for each rank. They are doubles, since those can be reduced.
  View<double> outgoing() { return row(Row::outgoing); }

  /// Collective. The device does `while_travelling` and then `while_reading`.
  SwappedCounts swap(const std::function<void()>& while_travelling,
                     const std::function<void()>& while_reading);

  static double device_bytes(int ranks);

 private:
  enum class Row : std::uint8_t { outgoing, incoming, arrivals };
  static constexpr Index rows = 3;

  Index begin_of(Row row) const { return static_cast<Index>(row) * world_.size(); }
  View<double> row(Row row) { return table_.view().slice(begin_of(row), world_.size()); }

  Communicator& world_;
  /// Each row has a count for each rank.
  Buffer<double> table_;
  std::unique_ptr<ReadBack> read_back_;
  Exchange exchange_;
};

}  // namespace scalelab::keys

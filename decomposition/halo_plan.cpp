#include "decomposition/halo_plan.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace scalelab {
namespace {

std::optional<int> rank_at_offset(const CartesianGrid& grid, GridPoint point, GridPoint offset) {
  for (int axis = 0; axis < 3; ++axis) {
    const int blocks = grid.shape[axis];
    const int unwrapped = point[axis] + offset[axis];
    point[axis] = (unwrapped % blocks + blocks) % blocks;
    if (point[axis] != unwrapped && !grid.periodic[axis]) return std::nullopt;
  }
  return grid.rank_at(point);
}

std::vector<Message> one_message_per_peer(const std::vector<Link>& links, std::span<const Index> counts) {
  if (links.size() != counts.size()) throw std::length_error("a halo needs one count for each link");
  std::vector<Message> messages;
  Index offset = 0;
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (messages.empty() || messages.back().peer != links[i].peer) {
      messages.push_back({links[i].peer, offset, 0});
    }
    messages.back().count += counts[i];
    offset += counts[i];
  }
  return messages;
}

}  // namespace

HaloPlan::HaloPlan(const CartesianGrid& grid, int rank, GridPoint depth) {
  const GridPoint home = grid.point_of(rank);
  const auto add = [&](std::vector<Link>& links, GridPoint offset) {
    if (const auto peer = rank_at_offset(grid, home, offset)) links.push_back({*peer, offset});
  };
  // Mirrored offsets and stable sorts: a peer's pieces then arrive in the order in which it sends them.
  for (int z = -depth[2]; z <= depth[2]; ++z) {
    for (int y = -depth[1]; y <= depth[1]; ++y) {
      for (int x = -depth[0]; x <= depth[0]; ++x) {
        if (x == 0 && y == 0 && z == 0) continue;
        add(outgoing_, {x, y, z});
        add(incoming_, {-x, -y, -z});
      }
    }
  }
  std::ranges::stable_sort(outgoing_, {}, &Link::peer);
  std::ranges::stable_sort(incoming_, {}, &Link::peer);
}

Exchange HaloPlan::exchange(std::span<const Index> sent, std::span<const Index> received) const {
  return {one_message_per_peer(outgoing_, sent), one_message_per_peer(incoming_, received)};
}

Exchange HaloPlan::exchange_of_counts() const {
  const std::vector<Index> ones(outgoing_.size(), 1);
  return exchange(ones, ones);
}

GridPoint halo_depth(const Lengths& block, double reach) {
  const auto blocks = [&](int axis) { return narrow<int>(std::llround(std::ceil(reach / block[axis]))); };
  return {blocks(0), blocks(1), blocks(2)};
}

}  // namespace scalelab

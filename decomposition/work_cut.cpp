#include "decomposition/work_cut.hpp"

#include <numeric>

namespace scalelab {

std::vector<Index> cut_by_work(std::span<const Index> work, int parts) {
  const double total = std::accumulate(work.begin(), work.end(), 0.0);
  std::vector<Index> cuts;
  Index stretch = 0;
  double before = 0;
  for (int part = 1; part < parts; ++part) {
    while (stretch < std::ssize(work) && before + static_cast<double>(work[stretch]) <= total * part / parts)
      before += static_cast<double>(work[stretch++]);
    cuts.push_back(stretch);
  }
  return cuts;
}

Exchange exchange_of_runs(std::span<const Index> sending, std::span<const Index> receiving) {
  const auto runs = [](std::span<const Index> counts) {
    std::vector<Message> messages;
    Index offset = 0;
    for (int peer = 0; peer < std::ssize(counts); offset += counts[peer++]) {
      if (counts[peer] > 0) messages.push_back({peer, offset, counts[peer]});
    }
    return messages;
  };
  return {runs(sending), runs(receiving)};
}

}  // namespace scalelab

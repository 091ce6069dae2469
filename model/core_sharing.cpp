#include "model/core_sharing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"

namespace scalelab {
namespace {

/// Bipartite matching by augmenting paths.
class CoreMatching {
 public:
  explicit CoreMatching(const std::vector<CoreList>& threads) : threads_(threads) {}

  bool place(std::size_t thread) {
    std::set<int> tried;
    return place(thread, tried);
  }

 private:
  bool place(std::size_t thread, std::set<int>& tried) {
    const CoreList& cores = threads_[thread];
    auto core = std::ranges::find_if(cores, [&](int candidate) { return !holders_.contains(candidate); });
    if (core == cores.end()) {
      core = std::ranges::find_if(cores, [&](int candidate) {
        return tried.insert(candidate).second && place(holders_[candidate], tried);
      });
    }
    if (core != cores.end()) holders_[*core] = thread;
    return core != cores.end();
  }

  const std::vector<CoreList>& threads_;
  std::map<int, std::size_t> holders_;
};

}  // namespace

int own_cores(const std::vector<CoreList>& ranks, int rank) {
  std::map<int, int> users;
  for (const CoreList& cores : ranks) {
    for (const int core : cores) ++users[core];
  }
  double share = 1e-6;  // Six sixths must not round down to nothing.
  for (const int core : ranks[rank]) share += 1.0 / users[core];
  return std::max(1, static_cast<int>(share));
}

bool each_gets_a_core(const std::vector<CoreList>& threads) {
  CoreMatching matching(threads);
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    if (!matching.place(thread)) return false;
  }
  return true;
}

std::optional<std::string> why_oversubscribed(const std::vector<CoreList>& threads,
                                              std::optional<double> quota, const std::string& host) {
  const std::string who = fmt::format("{} on {}", counted(std::ssize(threads), "thread"), host);
  if (!each_gets_a_core(threads)) {
    std::set<int> cores;
    for (const CoreList& list : threads) cores.insert(list.begin(), list.end());
    return fmt::format("{} were bound to {}, so some shared one", who, counted(std::ssize(cores), "core"));
  }
  if (quota && *quota < static_cast<double>(threads.size()))
    return fmt::format("{} shared a CPU quota of {:.3g} cores", who, *quota);
  return std::nullopt;
}

}  // namespace scalelab

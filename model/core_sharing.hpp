#pragma once

#include <optional>
#include <string>
#include <vector>

// Who has which cores in one node. Pure functions, so that any machine's case can be tested anywhere.

namespace scalelab {

/// The cores that something may run on.
using CoreList = std::vector<int>;

/// The cores that a rank has to itself, counting a core that n ranks may use as 1/n. At least one.
int own_cores(const std::vector<CoreList>& ranks, int rank);

/// Whether every thread can have a core of its own from its list.
bool each_gets_a_core(const std::vector<CoreList>& threads);

/// Why a node's threads had to share, if they had to. `quota` is its processor time, in cores.
std::optional<std::string> why_oversubscribed(const std::vector<CoreList>& threads,
                                              std::optional<double> quota, const std::string& host);

}  // namespace scalelab

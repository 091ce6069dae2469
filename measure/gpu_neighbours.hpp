#pragma once

#include <set>
#include <string>
#include <vector>

namespace scalelab {

/// Those of these GPUs, by UUID, on which other programs are at work. Ours must be idle, and hold
/// `own_contexts` on each. NVML's figure trails the work by up to a second, so this may wait that long.
/// A program that merely has a GPU open, such as an idle notebook, disturbs nothing and does not count.
std::set<std::string> gpus_busy_with_others(const std::vector<std::string>& uuids, int own_contexts);

}  // namespace scalelab

#pragma once

#include <optional>

#include "core/files.hpp"

// What Linux and its control groups (Slurm's, a container's) let this process have. `root` is for tests.

namespace scalelab {

/// Bytes that can be had without swapping or being killed.
std::optional<double> available_memory(const Path& root = "/");

/// The processor time allowed, in cores. Threads beyond it are throttled, whatever their masks say.
std::optional<double> cpu_quota(const Path& root = "/");

/// How long the calling thread has been ready to run while its core ran something else.
std::optional<double> seconds_kept_waiting();

/// The most memory that this process has held at once.
Index peak_resident_bytes();

}  // namespace scalelab

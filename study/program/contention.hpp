#pragma once

#include <map>

#include "study/launch/process.hpp"
#include "study/program/rank_notes.hpp"

namespace scalelab {

/// The seconds that each hardware thread has spent running programs, since the machine started.
using BusySeconds = std::map<int, double>;
BusySeconds read_busy_seconds(const Path& file = "/proc/stat");

/// Whether other programs took the cores of a launch, all of whose processes were this one's descendants.
/// What the cores did meanwhile, less the launch's own processor time, is what the others did.
std::optional<Warning> contention_of(const std::vector<RankNote>& notes, Index threads,
                                     const ProcessOutcome& outcome, const BusySeconds& before,
                                     const BusySeconds& after);

}  // namespace scalelab

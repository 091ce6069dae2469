#pragma once

#include <map>

#include "study/launch/process.hpp"
#include "study/program/rank_notes.hpp"

namespace scalelab {

/// The seconds that each hardware thread has spent running programs, since the machine started.
using BusySeconds = std::map<int, double>;
BusySeconds read_busy_seconds(const Path& file = "/proc/stat");

/// The share of its cores' time that other programs took from a launch that was made of our descendants.
/// What the cores did meanwhile, less the launch's own processor time, is what the others did.
double contention_of(const std::vector<RankNote>& notes, Index threads, const ProcessOutcome& outcome,
                     const BusySeconds& before, const BusySeconds& after);

}  // namespace scalelab

#pragma once

#include <optional>
#include <vector>

#include "core/communicator.hpp"
#include "core/record.hpp"
#include "core/workload.hpp"

namespace scalelab {

struct SamplingPlan {
  Index steps = 1;
  /// An exact number of samples; without it, sampling ends when the median is steady or the budget spent.
  std::optional<Index> samples;
  double budget_seconds = 0;
};

SamplingPlan sampling_plan(const Options& options);

/// The same on every rank.
struct Measurement {
  /// The slowest rank's time for each sample.
  std::vector<double> seconds;
  std::vector<RankActivity> activity;
  TransferTimes transfers;
  Findings findings;
  std::vector<Warning> warnings;
};

/// Collective. Takes an instance from upload to check, by the rules in docs/method.md.
Measurement measure(Instance& instance, Communicator& world, const SamplingPlan& plan);

}  // namespace scalelab

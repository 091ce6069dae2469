#pragma once

#include "core/index.hpp"

namespace scalelab::search {

/// On the CPU, base vectors are packed in *panels* and queries in *groups*, both component by component.
inline constexpr Index panel_vectors = 32;
inline constexpr Index group_queries = 12;

/// A pair whose score reached the query's threshold.
struct Hit {
  float score;
  std::int16_t query;
  std::int16_t vector;
};

struct PanelTask {
  Index dim;
  const float* panel;
  const float* biases;
  /// Fetched into the cache meanwhile.
  const float* next_panel;
  Index groups;
  const float* queries;
  const float* thresholds;
};

/// Scores a panel against some groups. `hits` has room for every pair; returns how many it holds.
Index filter_panel(const PanelTask& task, Hit* hits);

/// The instruction set that `filter_panel` uses on this CPU.
const char* panel_filter_target();

}  // namespace scalelab::search

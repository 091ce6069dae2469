#pragma once

#include <string>
#include <vector>

#include "analysis/analysis.hpp"

namespace scalelab {

/// A table for people: every cell is plain text, already rounded.
struct Table {
  struct Column {
    std::string heading;
    bool is_text = false;
  };

  std::string title;
  std::vector<std::string> preamble;
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> footnotes;
};

/// The strong-scaling tables, the weak-scaling ones, and a block for each problem.
std::vector<Table> make_tables(const Analysis& analysis);

/// "core", "GPU" and so on; and "Cores", "GPUs".
std::string count_noun(const std::string& count_unit);
std::string count_heading(const std::string& count_unit);
/// Such as "nbody, 16,384 bodies, f64 (softening 0.01)".
std::string problem_title(const Curve& curve, const Point& point);
/// A measured point's own figure, such as "1.234 s a step" or "56.70 ns/day".
std::string figure_text(const Curve& curve, const Point& point);
std::string settings_text(const Options& settings);
std::string block_title(const ProblemBlock& block, const Analysis& analysis);

}  // namespace scalelab

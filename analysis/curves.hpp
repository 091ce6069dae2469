#pragma once

#include "analysis/point.hpp"

namespace scalelab {

/// A record and the name of the folder that it came from. The same study in two folders makes two curves:
/// they may be two machines'.
struct SourcedRecord {
  Record record;
  std::string source;
};

struct Curve {
  std::string name;
  /// "strong" or "weak".
  std::string scaling;
  std::string workload;
  std::string device;
  std::string precision;
  std::string count_unit;
  Options parameters;
  Options swept;
  std::vector<InputFile> inputs;
  /// The `problem` key.
  std::string named_problem;
  /// Set for a user's program.
  std::optional<ProgramInfo> program;
  Index steps = 1;
  /// One case on each node or GPU: its points have places, and no speedups.
  bool is_survey = false;
  Hardware hardware;
  /// By ascending count.
  std::vector<Point> points;
  std::vector<Warning> warnings;

  /// The comparable point with the smallest count, if there is one.
  const Point* baseline() const;
};

/// Records of a study lie on the curves that it gave them. Others share a curve when they differ in their
/// count alone or, with `loose_are_weak`, in count and size.
std::vector<Curve> make_curves(const std::vector<SourcedRecord>& records, bool loose_are_weak);

}  // namespace scalelab

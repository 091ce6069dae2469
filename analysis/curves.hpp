#pragma once

#include "analysis/point.hpp"
#include "analysis/units.hpp"
#include "core/statistics.hpp"

namespace scalelab {

/// A record and the name of the folder that it came from. The same study in two folders makes two curves:
/// they may be two machines'.
struct SourcedRecord {
  Record record;
  std::string source;
};

/// Where a curve that scalelab did not measure comes from.
struct Quotation {
  std::string path;
  /// How the table was read.
  std::string reading;
  /// Of a time: the seconds in the table's own unit.
  double seconds_per_unit = 1;
};

/// How far a curve scales well enough. Positions are in its points.
struct ScalingLimit {
  /// The largest count that meets the threshold; if none does, the baseline.
  std::size_t last_good = 0;
  /// The next count that was measured.
  std::optional<std::size_t> next;
  /// Smaller counts that miss the threshold.
  std::vector<int> dips;
  /// In strong scaling, the fastest count, if a larger one is slower.
  std::optional<std::size_t> fastest;
};

/// A count that was not measured. The figure is of the curve's own kind, and the ratios over its baseline.
struct PredictedPoint {
  int count = 0;
  double figure = 0;
  std::optional<Interval> range;
  double speedup = 0;
  double efficiency = 0;
};

struct Curve {
  std::string name;
  /// The name without what was added to tell it from others.
  std::string series;
  /// The folder of its records.
  std::string source;
  Scaling scaling = Scaling::strong;
  std::string workload;
  /// Empty where a table does not say.
  std::optional<DeviceKind> device;
  std::string precision;
  std::string transport;
  CountUnit count_unit = CountUnit::none;
  /// The points' own figure, and its unit where it was read.
  FigureKind kind = FigureKind::time;
  std::string unit = "s";
  bool is_per_step = true;
  Options parameters;
  Options swept;
  std::vector<InputFile> inputs;
  /// The `problem` key.
  std::string named_problem;
  /// One is set unless the curve is a workload's.
  std::optional<ProgramInfo> program;
  std::optional<Quotation> quoted;
  Index steps = 1;
  /// One case on each node or GPU: its points have places, and no speedups.
  bool is_survey = false;
  bool is_of_a_study = false;
  Hardware hardware;
  /// The GPUs of a GPU curve's node, or else its cores.
  std::optional<int> per_node;
  /// By ascending count.
  std::vector<Point> points;
  std::vector<Warning> warnings;

  /// Whether these are over the report's chosen baseline, and not the curve's own.
  bool has_chosen_speedup = false;
  bool has_chosen_efficiency = false;
  /// Empty without two comparable counts.
  std::optional<ScalingLimit> limit;
  /// What the points' `run` is for.
  Amount run;
  /// By ascending count, and a sentence that says how they were made.
  std::vector<PredictedPoint> predictions;
  std::string prediction_method;

  bool is_workload() const { return !program && !quoted; }
  bool is_weak() const { return scaling == Scaling::weak; }
  bool is_on_gpus() const { return device == DeviceKind::gpu; }
  bool has_counts() const { return count_unit != CountUnit::none; }
  bool is_rate() const { return kind == FigureKind::rate || kind == FigureKind::rate_per_unit; }
  /// The model of its GPU, or else of its CPU.
  const std::string& processor_model() const {
    return is_on_gpus() ? hardware.gpu_model : hardware.cpu_model;
  }
  /// The "ns" of a time in days/ns. Empty for a rate, and for the time of a step or of a whole run.
  std::string timed_amount() const;
  /// As in "/ns", to follow a unit of time; or empty.
  std::string per_amount() const { return timed_amount().empty() ? "" : "/" + timed_amount(); }
  /// The comparable point with the smallest count, if there is one.
  const Point* baseline() const;
  /// The speedup of perfect scaling at `count`. Needs a baseline.
  double ideal_speedup(double count) const;
};

/// Such as "nbody, 16,384 bodies, f64 (softening 0.01)".
std::string problem_title(const Curve& curve, const Point& point);

/// Its name, and its scaling if another of `curves` has that name.
std::string distinct_name(const Curve& curve, const std::vector<Curve>& curves);

/// Records of a study lie on the curves that it gave them. Others share a curve when they differ in their
/// count alone or, with `loose_are_weak`, in count and size. Their points have no speedups yet.
std::vector<Curve> make_curves(const std::vector<SourcedRecord>& records, bool loose_are_weak);

}  // namespace scalelab

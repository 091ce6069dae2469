#pragma once

#include "analysis/point.hpp"
#include "analysis/systems.hpp"
#include "core/text.hpp"

// Curves as they come from records and tables: points, and no ratio between them yet.

namespace scalelab {

/// The subject of a curve that one of the registry's workloads gave.
struct WorkloadRuns {
  std::string name;
  std::string precision;
  std::string transport;
  Options parameters;
  std::vector<InputFile> inputs;
};

/// The subject of a curve of a user's program.
struct ProgramRuns : ProgramInfo {
  /// What the program said at each launch that gave a figure, where its record has that.
  std::vector<ProgramReport> reports;
};

/// The subject of a curve that scalelab did not measure.
struct Quotation {
  std::string path;
  /// A sentence that says how the table was read.
  std::string reading;
};

/// How a curve of rehearsed points came about.
struct CurveRehearsal {
  std::string machine;
  /// The model of the GPU or CPU that did the work.
  std::string stand_in;
  std::vector<std::string> assumptions;
};

/// What all points of a curve have in common.
struct CurveInfo {
  std::string name;
  /// The name without what was added to tell it from others.
  std::string series;
  /// Whether a curve of the other scaling has this name too.
  bool has_namesake = false;
  /// Whether the name is one that a paper gave it, to be shown even where nothing needs telling apart.
  bool is_labelled = false;
  /// The folder of its records.
  std::string source;
  std::variant<WorkloadRuns, ProgramRuns, Quotation> subject;
  /// The name of a rehearsed curve says so, and its hardware is that which it stands for.
  std::optional<CurveRehearsal> rehearsal;
  /// The `problem` key.
  std::string named_problem;
  Options swept;
  Scaling scaling = Scaling::strong;
  /// A survey has one case on each node or GPU. Its points have places, and no speedups.
  bool is_survey = false;
  bool is_of_a_study = false;

  /// The device is empty where a table does not give it.
  std::optional<DeviceKind> device;
  Hardware hardware;
  CountUnit count_unit = CountUnit::none;
  /// How many GPUs a GPU curve's node has, or else how many cores.
  std::optional<int> per_node;

  /// What the points' own figure is, and the unit in which it was read.
  FigureKind kind = FigureKind::time;
  Unit unit;
  Index steps = 1;
  /// The amount of work whose hours, energy and cost are reported.
  Quantity run;

  std::vector<Warning> warnings;
  /// All the points among which `best_of` chose.
  std::vector<Point> choices;

  /// Each is null unless the curve has that subject.
  const WorkloadRuns* workload() const { return std::get_if<WorkloadRuns>(&subject); }
  const ProgramRuns* program() const { return std::get_if<ProgramRuns>(&subject); }
  const Quotation* quotation() const { return std::get_if<Quotation>(&subject); }
  bool is_workload() const { return workload() != nullptr; }
  bool is_program() const { return program() != nullptr; }
  bool is_quoted() const { return quotation() != nullptr; }

  /// A study adds the device to a series' name only where it sweeps that, so other studies may not.
  std::string series_without_device() const {
    std::string path = series + "/";
    if (device) replace_all(path, "/" + to_string(*device) + "/", "/");
    return path.substr(0, path.size() - 1);
  }

  /// `unit-unclear`, if the unit does not say whether the work behind a weak curve's time grows with the
  /// count.
  std::optional<Warning> judge_unit() const {
    if (!is_weak() || !unit.is_time() || unit.is_per_item() || unit.is_of_whole_problem())
      return std::nullopt;
    return Warning{WarningCode::unit_unclear,
                   "nothing says whether a larger problem has more of '" + unit.amount() + "'"};
  }

  bool is_weak() const { return scaling == Scaling::weak; }
  bool is_on_gpus() const { return device == DeviceKind::gpu; }
  /// What `per_node` counts.
  CountUnit node_part() const { return is_on_gpus() ? CountUnit::gpus : CountUnit::cores; }
  bool has_counts() const { return count_unit != CountUnit::none; }
  bool is_rate() const { return kind == FigureKind::rate || kind == FigureKind::rate_per_unit; }
  bool lacks_unit() const { return !is_rate() && unit.text().empty(); }
  /// The name, with the scaling where the name alone would not tell which curve is meant.
  std::string distinct_name() const { return has_namesake ? name + " " + to_string(scaling) : name; }
  /// The model of its GPU, or else of its CPU.
  const std::string& processor_model() const {
    return is_on_gpus() ? hardware.gpu_model : hardware.cpu_model;
  }
};

template <class PointType>
struct CurveOf : CurveInfo {
  /// The points are in the order of their counts.
  std::vector<PointType> points;

  /// The comparable point with the smallest count, if there is one.
  const PointType* baseline() const {
    const auto found = std::ranges::find_if(points, &Point::is_comparable);
    return is_survey || found == points.end() ? nullptr : &*found;
  }
};

using RawCurve = CurveOf<Point>;

/// Positions in a list of curves, and in that curve's points.
struct PointAddress {
  std::size_t curve = 0;
  std::size_t point = 0;

  auto operator<=>(const PointAddress&) const = default;
};

/// Records of a study lie on the curves that it gave them. Others share a curve when they differ in their
/// count alone or, with `loose_are_weak`, in count and size.
std::vector<RawCurve> measured_curves(const std::vector<SourcedRecord>& records,
                                      const std::vector<System>& systems, bool loose_are_weak);

/// Makes a curve for each of the table's series and problems. `by_default` is for rows that do not say how
/// they scale. Points warn where the table's own speedups or efficiencies contradict its figures.
std::vector<RawCurve> quoted_curves(const TimingTable& table, std::optional<Scaling> by_default);

/// Such as "nbody, 16,384 bodies, f64 (softening 0.01)".
std::string problem_title(const CurveInfo& curve, const Point& point);

}  // namespace scalelab

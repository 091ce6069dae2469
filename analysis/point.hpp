#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/activity.hpp"
#include "analysis/spread.hpp"
#include "model/record.hpp"

namespace scalelab {

/// The POP metrics, each over the baseline's own, so that their product is the efficiency.
struct EfficiencyFactors {
  double load_balance = 1;
  double communication = 1;
  double computation = 1;
};

struct Power {
  double watts = 0;
  /// What was counted, such as "gpu" or "cpu + dram".
  std::string parts;
  /// A step's time while the power was measured, over that in the samples.
  double slowdown = 1;
};

/// A point under its machine's roofline.
struct Ceiling {
  /// The ideal time over the measured one, and what sets the ideal: "arithmetic", "memory" or "network".
  double share = 0;
  std::string bound;
  /// The rest is for this many cores of a node together, or for one GPU.
  int busy = 1;
  double flop_per_second = 0;
  /// Flop for each byte.
  double intensity = 0;
  double peak = 0;
  /// Byte/s at the point's working set, and beyond the caches.
  double bandwidth = 0;
  double main_bandwidth = 0;
};

/// What one run takes. `Curve::run` says what a run is.
struct RunCharge {
  double seconds = 0;
  /// Core-, GPU- or node-hours, as the curve counts.
  std::optional<double> hours;
  std::optional<double> joules;
  std::optional<double> cost;
};

/// All launches of one problem on one set of resources; or a table's rows at one count.
struct Point {  // NOLINT(clang-analyzer-optin.performance.Padding): fields go by meaning.
  /// In the curve's unit. Zero in a table without counts.
  int count = 0;
  /// Zero where a table does not say.
  int ranks = 0;
  int threads = 0;
  /// Ranks x threads, and whether those are fewer than one node's cores.
  int cores = 0;
  bool is_part_of_a_node = false;
  std::optional<int> gpus;
  std::optional<int> nodes;

  Index size = 0;
  std::string title;
  /// Equal for exactly the points that solve one problem.
  std::string problem_key;
  /// The launch line.
  std::vector<std::string> command;

  /// The settings that `best_of` chose; and in a survey, the node or GPU.
  Options settings;
  std::string place;

  Status status = Status::ok;
  std::string reason;
  int launches = 0;
  int samples = 0;
  /// Beside those: the launches that failed or timed out.
  int failed_launches = 0;
  /// The case of a study's single launch, unless that was made to confirm a superlinear efficiency; and
  /// whether it is from a version that confirmed none.
  std::string unconfirmed_case;
  bool predates_confirming = false;
  /// Of scalelab, for a workload.
  std::string build;

  /// Of the point's own figure: the samples or, with several launches, their medians.
  std::vector<double> observations;
  std::optional<Spread> spread;
  /// For one step: the median of the observations.
  std::optional<double> seconds;
  /// Whether the own figure is a rate, from a user's program or a table, which has no time.
  bool is_rate_only = false;
  /// Work a second, in the curve's own measure: what speedups compare. Empty when nothing was measured.
  std::optional<double> throughput;
  std::optional<Rate> rate;
  /// Where `rate` is that of each core, GPU or node: how many there are.
  int rate_shares = 1;
  std::vector<Rate> other_rates;
  /// With one upload and one download added to a sample.
  std::optional<double> rate_with_transfers;
  /// The largest of the launches.
  std::optional<double> error;
  /// Of an approximate method: the results whose names hold "error", from the first launch.
  std::map<std::string, double> accuracy;
  std::optional<Activity> activity;
  std::optional<StepCost> cost;
  std::optional<Ceiling> ceiling;
  std::string kernel;
  std::optional<Power> power;
  std::vector<Warning> warnings;

  /// What a table says of its row.
  std::string quoted_source;
  std::string quoted_accuracy;

  /// Over the baseline; in weak scaling, the scaled speedup.
  std::optional<double> speedup;
  std::optional<double> efficiency;
  std::optional<Spread> speedup_spread;
  std::optional<Spread> efficiency_spread;
  std::optional<EfficiencyFactors> factors;
  /// Karp and Flatt's.
  std::optional<double> serial_fraction;
  /// Over the point before; and the same as the speedup of one doubling.
  std::optional<double> step_efficiency;
  std::optional<double> gain_per_doubling;

  /// Over the fastest CPU point of the same problem.
  std::optional<double> ratio_to_best_cpu;
  std::optional<Warning> ratio_warning;
  /// Over the median of a survey.
  std::optional<double> ratio_to_median;

  /// Of all the hardware that the point uses.
  std::optional<double> price_per_hour;
  /// Whether that is a table's own, which no option overrides.
  bool is_price_quoted = false;
  std::optional<RunCharge> run;

  /// Whether its time says something of the hardware.
  bool is_valid() const { return throughput && consequence_of(warnings) <= Consequence::unlike; }
  /// Valid, and like the rest of its curve. Only such a point has a speedup, or is a baseline.
  bool is_comparable() const { return throughput && consequence_of(warnings) == Consequence::remark; }
  /// Sets the observations and their spread, and returns their median.
  double observe(std::vector<double> values, bool are_launches);

  /// The time, or else the rate.
  std::optional<double> own_figure() const { return is_rate_only ? rate->value : seconds; }
  /// A spread of the own figure as one of the throughput.
  Spread as_throughput(const Spread& of_own_figure) const;
  /// Of the whole run, if any of the point's rates can be put into `unit`.
  std::optional<double> whole_rate_in(const std::string& unit) const;
  std::optional<double> rate_per_watt() const;
  std::optional<double> rate_per_price() const;
};

/// Sets the rate and the throughput from observed rates.
void observe_rates(Point& point, std::vector<double> rates, const std::string& unit, FigureKind kind,
                   bool is_weak);

/// How many times faster `point` is, by rates that can be converted, or else by times.
std::optional<double> times_faster(const Point& point, const Point& other);

std::string problem_key(const Record& record);

/// In a survey, such as "n17" or "n17, GPU-1a2b...".
std::string surveyed_place(const Record& record);

CountUnit count_unit(const Record& record);

/// Whether the launch gave a time, and no wrong answer.
bool has_valid_time(const Record* launch);

/// Why a launch is kept out of its curve's ratios, for those that are.
using LaunchFaults = std::map<const Record*, Warning>;

/// Of at least one record. Launches that failed or have a fault are left out, with a warning, unless all are
/// so.
Point summarise_launches(const std::vector<const Record*>& launches, const LaunchFaults& faults = {});

/// Adds `few-survivors` where so many launches were lost that the median of all is not known.
void warn_of_few_survivors(Point& point, Index survivors, Index timeouts);

}  // namespace scalelab

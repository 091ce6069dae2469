#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/cost.hpp"
#include "core/files.hpp"
#include "core/options.hpp"
#include "core/rate.hpp"
#include "model/vocabulary.hpp"
#include "model/warning.hpp"

// What one launch measured. The members are the JSON keys of docs/records.md. What was not measured is
// empty here and absent there.

namespace scalelab {

inline constexpr int record_schema = 1;

struct CheckOutcome {
  bool passed = false;
  /// Empty when the answer held a NaN or an infinity.
  std::optional<double> error;
  double limit = 0;
  std::string method;
};

/// The slowest rank's times for what happens once and lies outside the samples.
struct TransferTimes {
  std::optional<double> upload_seconds;
  std::optional<double> index_seconds;
  std::optional<double> download_seconds;
};

/// From samples run back to back for some seconds, since the counters move slowly.
struct EnergyUse {
  /// Mean power by part ("gpu", "cpu" or "dram"), summed over every GPU or node of the run.
  std::map<std::string, double> watts;
  double window_seconds = 0;
  /// In that window, where a hot device may be slower than in the samples.
  double seconds_per_step = 0;
};

/// Where a rank really ran.
struct RankPlacement {
  std::string host;
  int node = 0;
  /// The union of its threads' masks, as in "0-3,8".
  std::string cpus;
  std::string gpu_uuid;
};

/// Times for each sample; bytes and messages of one sample.
struct RankActivity {
  std::vector<double> compute_seconds;
  std::vector<double> wait_seconds;
  Index bytes_sent = 0;
  Index messages_sent = 0;
  std::map<std::string, std::vector<double>> phase_seconds;
};

struct RankRecord {
  RankPlacement placement;
  RankActivity activity;
  Index peak_host_bytes = 0;
  std::optional<Index> peak_gpu_bytes;
};

struct MemoryEstimate {
  double host_bytes = 0;
  std::optional<double> gpu_bytes;
};

struct Hardware {
  std::string cpu_model;
  /// Physical cores in the first rank's node, whether or not the run could use them.
  std::optional<int> cores_per_node;
  std::string gpu_model;
  /// In that node too.
  std::optional<int> gpus_per_node;
};

/// What it takes to repeat the run.
struct Provenance {
  std::vector<std::string> command;
  std::string directory;
  std::string started;
  std::string version;
  std::string commit;
  /// The digest of the program's file, which tells apart two builds of one commit.
  std::string executable;
  std::string compiler;
  std::map<std::string, std::string> libraries;
  std::map<std::string, std::string> environment;
  std::map<std::string, std::string> slurm;
};

/// Where to find a number in what a user's program writes. The last match of the first group counts.
struct OutputPattern {
  std::string pattern;
  /// In the launch's working folder; empty for standard output and error.
  std::string file;
};

/// A user's program, and how its figure is read.
struct ProgramInfo {
  /// With its placeholders filled in, and as the study gave it.
  std::vector<std::string> command;
  std::vector<std::string> command_template;
  std::string workdir;
  /// False when the command is run as it is, without mpirun or srun.
  bool uses_launcher = true;
  FigureKind kind = FigureKind::wall;
  std::string unit;
  std::string preset;
  std::optional<OutputPattern> metric;
  /// A result that every launch of a curve must agree on, and the relative difference allowed.
  std::optional<OutputPattern> result;
  std::optional<double> tolerance;
  std::optional<int> ranks_per_gpu;
  /// The names in `workdir`, with wildcards, that launches reach by a link and not as a copy.
  std::vector<std::string> linked;
  std::optional<double> busy_limit;
};

/// One of the nodes or GPUs of an allocation, for a case that is repeated on each.
struct Slot {
  int node = 0;
  std::optional<int> gpu;
};

/// A record's place in a study.
struct CaseInfo {
  /// Unique in a study folder, and safe as a file name.
  std::string id;
  std::string study;
  /// The curve's name, such as "n-body/gpu".
  std::string series;
  /// Equal for exactly the cases of one curve: a series that is edited keeps its name and gets a new id.
  std::string curve_id;
  /// The curve's position in its study.
  int order = 0;
  Scaling scaling = Scaling::strong;
  int launch = 1;
  /// Set when the series counts in nodes.
  std::optional<int> nodes;
  /// The values of the swept keys.
  Options swept;
  /// The values of the keys of which only the fastest choice is reported.
  Options best_of;
  std::optional<Slot> slot;
  std::optional<double> timeout_seconds;
  /// The `problem` key.
  std::string problem;
  /// A digest of the site's settings. Version 0.1.0 noted none.
  std::string site;
  /// Whether a program's weak series is known to grow its problem with the count.
  bool grows = false;
  /// Whether this launch repeats one that gave a superlinear efficiency.
  bool confirms = false;
  /// The launcher's whole command line.
  std::vector<std::string> command;
};

/// Equal for exactly the records of one curve in a folder. The choices of `best_of` have their own curve ids.
inline std::string curve_identity(const CaseInfo& info) {
  return info.series + '\0' + to_string(info.scaling) + '\0' +
         (info.best_of.all().empty() ? info.curve_id : "");
}

struct Record {
  std::string workload;
  Status status = Status::ok;
  /// Why the status is not ok.
  std::string reason;

  DeviceKind device = DeviceKind::cpu;
  std::string precision;
  Index size = 0;
  std::string title;
  Options parameters;
  /// The workload's own options that change how the problem is solved, where they are not the default.
  Options tuning;
  std::vector<InputFile> inputs;
  std::optional<Index> seed;
  Index steps = 1;

  int ranks = 1;
  int threads = 1;
  std::optional<int> nodes;
  std::optional<int> gpus;
  /// Whether hardware threads were counted as cores.
  bool smt = false;
  std::string transport;

  /// One for each sample, for all its steps.
  std::vector<double> seconds;
  /// Further samples that other programs disturbed.
  Index dropped_samples = 0;
  std::optional<double> work;
  std::optional<Rate> rate;
  std::vector<Rate> other_rates;
  TransferTimes transfers;
  std::optional<StepCost> cost;
  std::optional<EnergyUse> energy;
  std::optional<CheckOutcome> check;
  std::map<std::string, double> results;
  std::map<std::string, std::string> details;
  std::vector<Warning> warnings;

  std::vector<RankRecord> per_rank;
  std::optional<MemoryEstimate> memory_estimate;
  Hardware hardware;
  Provenance provenance;
  std::optional<ProgramInfo> program;
  std::optional<CaseInfo> study_case;

  bool is_disturbed() const {
    return status == Status::ok && consequence_of(warnings) == Consequence::disturbed;
  }
};

std::string to_json(const Record& record);
/// Throws an InputError that says what is wrong, but not in which file.
Record record_from_json(std::string_view text);

}  // namespace scalelab

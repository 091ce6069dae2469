#include "study/program/metric.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/text.hpp"
#include "model/progress_unit.hpp"

namespace scalelab {
namespace {

OutputText text_at(const OutputPattern& place, const ProgramOutput& output) {
  if (place.file.empty()) return output.printed;
  const std::optional<OutputText> text = output.files.at(place.file).new_text();
  if (!text) throw std::runtime_error(fmt::format("the program did not write {}", place.file));
  return *text;
}

/// Also h:mm:ss, as `time` prints it.
std::optional<double> parse_figure(std::string_view text, bool is_seconds) {
  if (!is_seconds || text.find(':') == std::string_view::npos) return parse_fortran_real(text);
  double seconds = 0;
  for (const std::string_view field : split(text, ":"))
    seconds = 60 * seconds + parse_real(field).value_or(NAN);
  return seconds;
}

double number_at(const OutputPattern& place, const ProgramOutput& output, bool is_seconds) {
  const auto capture = last_capture(place.pattern, text_at(place, output));
  if (!capture) {
    throw std::runtime_error(fmt::format("nothing in {} matches '{}'",
                                         place.file.empty() ? "the output" : place.file, place.pattern));
  }
  const auto number = parse_figure(trim(*capture), is_seconds);
  if (!number || !std::isfinite(*number)) {
    throw std::runtime_error(
        fmt::format("'{}' captured '{:.40}', which is not a plain number", place.pattern, *capture));
  }
  return *number;
}

void heed_preset(const ProgramOutput& output, const Record& record) {
  const auto preset = std::ranges::find(metric_presets(), record.program->preset, &MetricPreset::name);
  if (preset == metric_presets().end()) return;
  const OutputText text = text_at(*record.program->metric, output);
  if (!preset->failure_pattern.empty() && last_capture(preset->failure_pattern, text)) {
    throw std::runtime_error("the program reports that its answer is wrong");
  }
  const auto ranks = preset->ranks_pattern.empty() ? std::nullopt : last_capture(preset->ranks_pattern, text);
  if (ranks && record.program->uses_launcher && parse_integer(*ranks) != record.ranks) {
    throw std::runtime_error(
        fmt::format("{} were started, and the program saw {}: it was built without MPI, or for another",
                    counted(record.ranks, "rank"), *ranks));
  }
}

}  // namespace

const std::vector<MetricPreset>& metric_presets() {
  static const std::vector<MetricPreset> presets{
      {.name = "lammps",
       .pattern = R"(Loop time of (\S+) on)",
       .unit = "s",
       .ranks_pattern = R"(CPU use with (\d+) MPI tasks)"},
      {.name = "gromacs",
       .pattern = R"(^Performance:\s+(\S+))",
       .unit = "ns/day",
       .ranks_pattern = R"(^Using (\d+) MPI (?:process|thread))"},
      {.name = "amber",
       .pattern = R"(Average timings for all steps:.*\s+.*\s+\|\s+ns/day =\s*(\S+))",
       .unit = "ns/day",
       .file = "mdout",
       .file_option = "-o"},
      // NAMD 2 goes on with days/ns and NAMD 3 with ns/day, but both give this.
      {.name = "namd", .pattern = R"(Benchmark time: .*?(\S+) s/step)", .unit = "s/step"},
      {.name = "hpl",
       .pattern = R"(^W[RC]\S*(?:[ \t]+\d+){4}[ \t]+\S+[ \t]+(\S+))",
       .unit = "Gflop/s",
       .failure_pattern = R"(\.{3} (FAILED))"}};
  return presets;
}

std::optional<double> seconds_in_unit(std::string_view unit) {
  const std::size_t slash = unit.find('/');
  // A time per day is simulated time, of which more is faster; days/ns is the inverse.
  const std::optional<double> divisor =
      slash == std::string_view::npos ? std::nullopt : seconds_in_time_unit(unit.substr(slash + 1));
  return divisor >= 1 ? std::nullopt : seconds_in_time_unit(unit.substr(0, slash));
}

std::optional<FigureKind> kind_of_unit(std::string_view unit, bool is_weak) {
  if (seconds_in_unit(unit)) return FigureKind::time;
  const std::string lowered = lower_case(unit);
  const std::size_t slash = lowered.rfind('/');
  if (slash != std::string::npos && seconds_in_time_unit(lowered.substr(slash + 1)))
    return is_weak && counts_progress(unit) ? FigureKind::rate_per_unit : FigureKind::rate;
  const bool is_named_rate =
      lowered.ends_with("flops") || lowered.ends_with("ups") || lowered.ends_with("hz") || lowered == "fom";
  return is_named_rate ? std::optional(FigureKind::rate) : std::nullopt;
}

std::map<std::string, AwaitedFile> await_files(const ProgramInfo& program, const Path& folder) {
  std::map<std::string, AwaitedFile> files;
  for (const auto& place : {program.metric, program.result}) {
    if (place && !place->file.empty()) files.try_emplace(place->file, folder / place->file);
  }
  return files;
}

void read_figures(const ProgramOutput& output, Record& record) {
  const ProgramInfo& program = *record.program;
  record.seconds = {output.wall_seconds};
  if (program.metric) {
    const double figure = number_at(*program.metric, output,
                                    program.kind == FigureKind::time && seconds_in_unit(program.unit) == 1);
    if (figure <= 0)
      throw std::runtime_error(
          fmt::format("the program reports {} {}; give it more to do", figure, program.unit));
    heed_preset(output, record);
    record.results["wall_seconds"] = output.wall_seconds;
    if (program.kind == FigureKind::time) {
      record.seconds = {figure * *seconds_in_unit(program.unit)};
      if (!std::isnormal(record.seconds[0]))
        throw std::runtime_error(
            fmt::format("the program reports {} {}, which no run takes", figure, program.unit));
    } else {
      record.rate = {figure, program.unit};
    }
  }
  if (program.result) record.results["result"] = number_at(*program.result, output, false);
}

}  // namespace scalelab

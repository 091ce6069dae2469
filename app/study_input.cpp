#include "app/study_input.hpp"

#include <fmt/format.h>

#include "app/provenance.hpp"
#include "app/publication.hpp"
#include "app/report_files.hpp"
#include "app/report_folder.hpp"
#include "app/report_input.hpp"
#include "backends/gpu.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/text_lines.hpp"
#include "measure/gpu_neighbours.hpp"
#include "report/report.hpp"
#include "study/folder/superseded.hpp"
#include "study/safe_files.hpp"

namespace scalelab {
namespace {

/// Version 0.1.0 noted no site in its records. They are given that of the folder's site file, before another
/// replaces it.
void note_earlier_site(const StudyFolder& folder, const std::vector<Case>& cases) {
  const Path file = folder.root() / "site.toml";
  std::optional<slurm::Site> earlier;
  for (const Case& item : cases) {
    std::optional<Record> record = folder.find_record(item.info().id);
    if (!record || record->status != Status::ok || !record->study_case || !record->study_case->site.empty())
      continue;
    if (!earlier)
      earlier =
          std::filesystem::exists(file) ? slurm::read_site(read_settings_file(file).settings) : slurm::Site{};
    record->study_case->site = earlier->of(item.device()).digest();
    if (record->study_case->site != item.info().site)
      write_file_atomically(folder.record_path(item.info().id), to_json(*record));
  }
}

std::vector<std::string> unconfirmed_cases_in(const StudyFolder& folder) {
  std::vector<SourcedRecord> records;
  for (auto& entry : load_records({folder.root()}).records) records.push_back({std::move(entry.first)});
  std::vector<Curve> curves = make_curves(records, false);
  add_scaling(curves, std::nullopt, {});
  return cases_to_confirm(curves);
}

std::set<std::string> busy_gpus_here() {
  std::vector<std::string> uuids;
  for (const GpuInfo& gpu : survey_gpus().gpus) uuids.push_back(gpu.uuid);
  return gpus_busy_with_others(uuids, 0);
}

}  // namespace

SettingsFile read_settings_file(const Path& path) {
  SettingsFile file{.path = path, .text = read_text(path)};
  file.settings = parse_settings(file.text, path);
  return file;
}

SettingsFile site_file_of(const Options& options) {
  return options.has("site") ? read_settings_file(options.text("site"))
                             : SettingsFile{.settings = {.kind = Setting::Kind::table}};
}

StudyFolder existing_folder(const std::vector<std::string>& arguments) {
  const Path path = parse_with_one_operand(arguments, {}, "a study folder").operands[0];
  if (!std::filesystem::is_directory(path / "cases"))
    throw InputError(fmt::format("{} is no study folder: sweep and submit make those", path.string()));
  return StudyFolder(path);
}

OptionSpec remeasure_option() {
  return {.name = "remeasure",
          .type = OptionType::flag,
          .help = "repeat the points that were measured with another build, machine, environment or site"};
}

RepeatRules repeat_rules(const Options& options) {
  return {options.flag("remeasure"), gather_provenance({}), unconfirmed_cases_in};
}

LaunchContext launch_context(const std::vector<std::string>& words) {
  return {[words] { return gather_provenance(words); }, busy_gpus_here, tell_user};
}

void require_safe_study(const StudyFolder& folder, const SettingsFile& study, const SettingsFile& site,
                        const std::vector<Case>& cases) {
  const std::vector<FileUse> settings_files{{"the study file", study.path}, {"the site file", site.path}};
  require_safe_files(cases, folder, settings_files);
  folder.require_savable("study.toml", study.path, study.text);
  folder.require_savable("site.toml", site.path, site.text);
  require_room_for_report(folder.as_typed() / "report", fixed_report_names(), settings_files);
}

void prepare_folder(StudyFolder& folder, const SettingsFile& study, const SettingsFile& site,
                    const std::vector<Case>& cases) {
  folder.open_for_writing(tell_user);
  note_earlier_site(folder, cases);
  folder.save("study.toml", study.path, study.text);
  folder.save("site.toml", site.path, site.text);
  take_over_equal_records(folder, cases);
  if (const int moved = study.path.empty() ? 0 : set_aside_outdated(folder, cases); moved > 0) {
    tell_user(fmt::format("The study or its input has changed: moved {} to {}", counted(moved, "record"),
                          (folder.as_typed() / "superseded").string()));
  }
  folder.store_requests(cases);
}

bool report_folder(const StudyFolder& folder) {
  Evidence evidence = load_evidence({folder.as_typed()}, {});
  const Path out = folder.as_typed() / "report";
  std::vector<std::string> command{"scalelab", "report", folder.as_typed(), "--out", out};
  redact_for_publication(evidence, command);
  const Analysis analysis = analyse_evidence(evidence, {});
  fmt::print("{}", brief_report(analysis));
  write_report_files(analysis, {out, command});
  return std::ranges::any_of(evidence.records, [](const SourcedRecord& sourced) {
    return sourced.record.program && sourced.record.check && !sourced.record.check->passed;
  });
}

void tell_user(const std::string& line) { fmt::print(stderr, "{}\n", one_line(line)); }

}  // namespace scalelab

#pragma once

#include "app/command_line.hpp"
#include "study/launch/case_runner.hpp"
#include "study/repeats.hpp"
#include "study/slurm/site.hpp"

// What the commands on study folders have in common.

namespace scalelab {

/// A TOML file as people save it.
struct SettingsFile {
  Path path;
  std::string text;
  Setting settings;
};
SettingsFile read_settings_file(const Path& path);

/// That of the option --site; with no such option, an empty one.
SettingsFile site_file_of(const Options& options);

/// The one operand of status and cancel.
StudyFolder existing_folder(const std::vector<std::string>& arguments);

OptionSpec remeasure_option();
RepeatRules repeat_rules(const Options& options);
/// For this process, whose command line is `words`.
LaunchContext launch_context(const std::vector<std::string>& words);

/// Refuses a study that would replace a file of the user's, or cannot copy its workdir. Writes nothing.
void require_safe_study(const StudyFolder& folder, const SettingsFile& study, const SettingsFile& site,
                        const std::vector<Case>& cases);

/// Locks the folder, and saves the study, the site and the cases in it. A study from a file stands for the
/// whole of its study, so what it no longer has is set aside; one from flags, with no path, adds to the
/// folder.
void prepare_folder(StudyFolder& folder, const SettingsFile& study, const SettingsFile& site,
                    const std::vector<Case>& cases);

/// Prints the tables and writes the report. Returns whether any program's result disagreed.
bool report_folder(const StudyFolder& folder);

/// A line of progress, on standard error.
void tell_user(const std::string& line);

}  // namespace scalelab

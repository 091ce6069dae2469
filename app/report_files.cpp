#include "app/report_files.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "report/figures.hpp"
#include "report/report.hpp"
#include "study/process.hpp"
#include "study/study_folder.hpp"

namespace scalelab {
namespace {

constexpr double drawing_timeout_seconds = 600;

/// The first python3 on PATH often lacks matplotlib while the system's has it.
std::optional<std::string> find_python_with_matplotlib() {
  const char* named = std::getenv("SCALELAB_PYTHON");

  for (const std::string& python : named != nullptr
                                       ? std::vector<std::string>{named}
                                       : std::vector<std::string>{"python3", "/usr/bin/python3", "python"}) {
    if (!find_program(python)) continue;
    if (capture_output({{python, "-c", "import matplotlib"}}, drawing_timeout_seconds).outcome.succeeded())
      return python;
  }
  return std::nullopt;
}

/// Returns the line that tells the user how it went.
std::string draw_figures(const Analysis& analysis, const Path& folder) {
  // An old figure beside new tables would pass for a new one.
  const Path data = std::filesystem::absolute(folder / "figures.json");
  for (const std::string& name : figure_names_in(std::filesystem::exists(data) ? read_file(data) : "")) {
    for (const char* ending : {".pdf", ".png"}) std::filesystem::remove(folder / (name + ending));
  }
  const FigureData figures = make_figures(analysis);
  const Path script = std::filesystem::absolute(folder / "render_figures.py");
  write_file_atomically(data, figures.json);
  if (figures.names.empty()) return "No figures: no curve has two points with a speedup.";
  write_keeping_earlier(script, figure_renderer());

  const auto python = find_python_with_matplotlib();
  if (!python) {
    return fmt::format(
        "No figures: install matplotlib (or name a Python that has it in SCALELAB_PYTHON), then run: {}",
        shell_command({"python3", script}));
  }
  const Path log = folder / "figures.log";
  if (!run_process({{*python, script, data}}, File(log, File::Mode::append), drawing_timeout_seconds)
           .succeeded()) {
    return fmt::format("No figures: drawing failed; see {}", log.string());
  }
  std::filesystem::remove(log);
  std::string message = "Figures:";
  for (const std::string& name : figures.names)
    message += fmt::format("\n  {0}.pdf  {0}.png", (folder / name).string());
  return message;
}

}  // namespace

Analysis analyse_paths(const std::vector<Path>& paths, bool loose_are_weak) {
  StoredRecords stored = load_records(paths);
  if (stored.records.empty()) {
    throw InputError(stored.complaints.empty()
                         ? fmt::format("there are no records in {}", join({paths.begin(), paths.end()}, ", "))
                         : join(stored.complaints, "\n"));
  }
  for (const std::string& complaint : stored.complaints)
    fmt::print(stderr, "scalelab: warning: left out {}\n", complaint);

  // A folder goes by its last name, unless another has the same.
  std::map<Path, std::set<Path>> namesakes;
  for (const auto& entry : stored.records) namesakes[entry.second.filename()].insert(entry.second);
  std::vector<SourcedRecord> records;
  for (auto& [record, folder] : stored.records) {
    records.push_back(
        {std::move(record), namesakes[folder.filename()].size() > 1 ? folder : folder.filename()});
  }
  return analyse(records, loose_are_weak);
}

void write_report_files(const Analysis& analysis, const Path& folder) {
  make_directories(folder);
  std::vector<std::string> names;
  for (const ReportFormat& format : report_formats) {
    write_file_atomically(folder / format.file_name, format.render(analysis));
    names.emplace_back(format.file_name);
  }
  std::fflush(stdout);
  fmt::print(stderr, "\nTables in {}: {}\n", folder.string(), join(names, ", "));
  fmt::print(stderr, "{}\n", draw_figures(analysis, folder));
}

}  // namespace scalelab

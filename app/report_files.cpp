#include "app/report_files.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "core/text.hpp"
#include "report/extrap_report.hpp"
#include "report/figures/figures.hpp"
#include "report/page/page.hpp"
#include "report/report.hpp"
#include "study/launch/process.hpp"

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

/// An old figure beside new tables would pass for a new one.
void remove_earlier_figures(const Path& folder) {
  const Path data = folder / "figures.json";
  for (const std::string& name : figure_names_in(std::filesystem::exists(data) ? read_file(data) : "")) {
    for (const char* width : {"", "-wide"}) {
      for (const char* ending : {"pdf", "svg", "png"})
        std::filesystem::remove(folder / fmt::format("{}{}.{}", name, width, ending));
    }
  }
}

/// Returns the line that tells the user how it went.
std::string draw_figures(const FigureData& figures, const Path& folder) {
  remove_earlier_figures(folder);
  const Path data = std::filesystem::absolute(folder / "figures.json");
  const Path script = std::filesystem::absolute(folder / "render_figures.py");
  write_file_atomically(data, figures.json);
  if (figures.names.empty()) return "No figures: no series or problem has two points to compare.";
  write_keeping_earlier(script, figure_renderer());

  const auto python = find_python_with_matplotlib();
  if (!python) {
    return fmt::format(
        "No figures: install matplotlib (or name a Python that has it in SCALELAB_PYTHON), then run: {}",
        shell_command({"python3", script}));
  }
  const Path log = folder / "figures.log";
  if (!run_process({{*python, script, data}}, File(log, File::Mode::append), drawing_timeout_seconds)
           .succeeded())
    return fmt::format("Some figures are missing: drawing failed; see {}", log.string());
  std::filesystem::remove(log);
  std::string message = "Figures, each also as .svg and .png, and two columns wide as NAME-wide:";
  for (const std::string& name : figures.names)
    message += fmt::format("\n  {}.pdf", (folder / name).string());
  return message;
}

/// Returns the files' names.
std::vector<std::string> write_tables(const Analysis& analysis, const Path& folder) {
  std::vector<std::string> names;
  for (const ReportFormat& format : report_formats)
    write_file_atomically(folder / names.emplace_back(format.file_name), format.render(analysis));

  const auto extrap_name = [](std::size_t position) { return fmt::format("extrap-{}.txt", position + 1); };
  const std::vector<std::string> for_extrap = extrap_files(analysis);
  std::size_t position = 1;
  for (; position < for_extrap.size(); ++position)
    write_file_atomically(folder / names.emplace_back(extrap_name(position)), for_extrap[position]);
  while (std::filesystem::remove(folder / extrap_name(position))) ++position;
  return names;
}

}  // namespace

void write_report_files(const Analysis& analysis, const Path& folder, const std::vector<std::string>& command,
                        bool has_linear_axes) {
  make_directories(folder);
  const std::vector<std::string> names = write_tables(analysis, folder);
  std::fflush(stdout);
  fmt::print(stderr, "\nTables in {}: {}\n", folder.string(), join(names, ", "));

  const FigureData figures = make_figures(analysis, has_linear_axes);
  fmt::print(stderr, "{}\n", draw_figures(figures, folder));
  std::vector<DrawnFigure> drawn;
  for (std::size_t i = 0; i < figures.names.size(); ++i) {
    const Path svg = folder / (figures.names[i] + ".svg");
    drawn.push_back(
        {figures.names[i], figures.topics[i], std::filesystem::exists(svg) ? read_file(svg) : ""});
  }
  write_file_atomically(folder / "index.html", html_page(analysis, drawn, command));
  fmt::print(stderr, "The whole report: {}\n", (folder / "index.html").string());
}

}  // namespace scalelab

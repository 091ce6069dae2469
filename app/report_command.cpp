#include <fmt/format.h>

#include "app/command_line.hpp"
#include "app/commands.hpp"
#include "app/report_files.hpp"
#include "core/error.hpp"
#include "report/report.hpp"

namespace scalelab {
namespace {

std::vector<OptionSpec> report_options() {
  OptionSpec format{
      .name = "format", .type = OptionType::choice, .help = "of standard output", .default_value = "text"};
  for (const ReportFormat& known : report_formats) format.choices.emplace_back(known.name);
  return {
      format,
      {.name = "out",
       .type = OptionType::path,
       .help = "a folder for the tables in every format, and the figures"},
      {.name = "weak", .type = OptionType::flag, .help = "records that belong to no study are weak scaling"}};
}

}  // namespace

int report_command(const Invocation& invocation) {
  const std::vector<OptionSpec> specs = report_options();
  if (asks_for_help(invocation.arguments)) {
    print_help(
        "Usage: scalelab report PATH... [options]\n\nTurns records into scaling tables and figures. Each "
        "PATH is a "
        "study folder, a folder of records or a record.",
        specs, "  scalelab report out/first --format markdown --out paper/figures");
    return exit_ok;
  }
  const CommandLine line = parse_command_line(invocation.arguments, specs);
  if (line.operands.empty())
    throw InputError("name a study folder or records, as in: scalelab report out/first");
  const Options options = line.options.with_defaults(specs);

  const Analysis analysis = analyse_paths({line.operands.begin(), line.operands.end()}, options.flag("weak"));
  fmt::print(
      "{}", std::ranges::find(report_formats, options.text("format"), &ReportFormat::name)->render(analysis));
  if (options.has("out")) write_report_files(analysis, options.text("out"));
  return exit_ok;
}

}  // namespace scalelab

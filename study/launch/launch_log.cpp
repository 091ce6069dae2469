#include "study/launch/launch_log.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "core/text.hpp"
#include "model/file_safety.hpp"

namespace scalelab {
namespace {

bool holds_any(std::string_view line, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(
      phrases, [&](std::string_view phrase) { return line.find(phrase) != std::string_view::npos; });
}

/// After a rank fails, launchers say so at length, and would push the rank's own last words out of sight.
std::vector<std::string_view> without_launchers_epilogue(const std::vector<std::string_view>& lines) {
  std::vector<std::string_view> kept;
  bool is_in_notice = false;  // Open MPI's end with a rule.
  for (const std::string_view line : lines) {
    if (holds_any(line, {"Primary job  terminated normally", "detected that one or more processes exited",
                         "MPI_ABORT was invoked on rank"}))
      is_in_notice = true;
    if (line.starts_with("-----")) is_in_notice = false;
    const bool is_from_srun = (line.starts_with("srun: ") || line.starts_with("slurmstepd")) &&
                              holds_any(line, {": Exited with exit code", ": Terminat", "*** STEP "});
    if (!is_in_notice && !is_from_srun) kept.push_back(line);
  }
  return kept;
}

}  // namespace

std::string ends_of_output(const Path& log) {
  constexpr Index end_bytes = Index{1} << 20;
  const Index size = File(log, File::Mode::read).size();
  const std::string text = size <= 2 * end_bytes
                               ? read_head(log, 2 * end_bytes)
                               : read_head(log, end_bytes) + "\n" + read_tail(log, end_bytes);
  return text.starts_with("$ ") ? text.substr(text.find('\n') + 1) : text;
}

std::vector<std::string> end_of_log(const Path& log, Index lines) {
  if (::access(log.c_str(), R_OK) != 0) return {};
  const std::string output = ends_of_output(log);
  std::vector<std::string_view> all = without_launchers_epilogue(split(output, "\r\n"));
  std::erase_if(
      all, [](std::string_view line) { return line.find_first_not_of("-= \t") == std::string_view::npos; });
  all.erase(std::unique(all.begin(), all.end()), all.end());  // Ranks often fail in chorus.
  return {all.end() - std::min(std::ssize(all), lines), all.end()};
}

std::string with_end_of_log(const std::string& what, const Path& log) {
  const std::string end = one_line(join(end_of_log(log, 3), " / "));
  return end.empty() ? what
                     : fmt::format("{}; the output ends: {}", what,
                                   end.substr(end.size() - std::min<std::size_t>(end.size(), 300)));
}

}  // namespace scalelab

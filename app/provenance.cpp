#include "app/provenance.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include "app/build_info.hpp"
#include "core/text.hpp"
#include "model/environment.hpp"

namespace scalelab {
namespace {

std::string compiler_name() {
#ifdef __clang__
  return __VERSION__;
#else
  return "GCC " __VERSION__;
#endif
}

/// A binary that may be run and not read has none.
const std::string& executable_digest() {
  constexpr const char* self = "/proc/self/exe";
  static const std::string digest = ::access(self, R_OK) == 0 ? format_digest(digest_of_file(self)) : "";
  return digest;
}

}  // namespace

Provenance gather_provenance(const std::vector<std::string>& command) {
  std::error_code ignored;
  Provenance provenance{.command = command,
                        .directory = std::filesystem::current_path(ignored),
                        .started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
                        .version = build_version(),
                        .commit = build_commit(),
                        .executable = executable_digest(),
                        .compiler = compiler_name()};
  for (const auto& [name, value] : own_environment()) {
    if (affects_speed(name)) provenance.environment[name] = value;
  }
  for (const std::string name : {"JOB_ID", "STEP_ID", "JOB_PARTITION", "JOB_NODELIST", "CLUSTER_NAME"}) {
    if (const char* value = std::getenv(("SLURM_" + name).c_str()))
      provenance.slurm[lower_case(name)] = value;
  }
  return provenance;
}

}  // namespace scalelab

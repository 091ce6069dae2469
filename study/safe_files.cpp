#include "study/safe_files.hpp"

#include <fmt/format.h>

#include <set>

#include "core/error.hpp"
#include "study/program/workdir.hpp"

namespace scalelab {
namespace {

void require_outside_the_folders_own(const FileUse& output, const StudyFolder& folder) {
  const std::optional<Path> name = name_within(output.path, folder.root());
  if (!name) return;
  const std::set<Path> own{"cases",  "records",    "logs",       "runs",     "slurm",
                           "report", "superseded", "study.toml", "site.toml"};
  if (own.contains(*name->begin()) || (name->string().starts_with("machine") && name->extension() == ".toml"))
    throw InputError(
        fmt::format("{} cannot be {}: the study folder needs that place", output.role, output.path.string()));
}

}  // namespace

void require_safe_files(const std::vector<Case>& cases, const StudyFolder& folder,
                        std::vector<FileUse> settings_files) {
  std::vector<FileUse> inputs = std::move(settings_files);
  std::vector<FileUse> outputs;
  std::set<std::pair<std::string, std::vector<std::string>>> workdirs;
  for (const Case& item : cases) {
    for (const InputFile& input : item.request.inputs) inputs.push_back({"the input", input.path});
    for (const char* option : {"output", "json"}) {
      if (item.options.has(option)) outputs.push_back({option, item.options.text(option)});
    }
    const auto& program = item.request.program;
    if (program && !folder.is_done(item.info().id) &&
        workdirs.emplace(program->workdir, program->linked).second)
      list_workdir(*program, folder.root());
  }
  require_distinct_outputs(outputs, inputs);
  for (const FileUse& output : outputs) {
    require_outside_the_folders_own(output, folder);
    require_replaceable(output, output.role == "json" ? FileKind::record : FileKind::array);
  }
}

}  // namespace scalelab

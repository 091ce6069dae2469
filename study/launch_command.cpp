#include "study/launch_command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "core/text.hpp"

namespace scalelab {
namespace {

bool has_launcher_option(const Case& item, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(item.launch.launcher_arguments, [&](std::string_view word) {
    word.remove_prefix(std::min(word.size(), word.find_first_not_of('-')));
    return std::ranges::count(names, word.substr(0, word.find('='))) > 0;
  });
}

/// The forms that mean the same in Open MPI 4.1 and 5.0.
std::vector<std::string> binding_arguments(const Case& item, const NodeShape& node, int nodes) {
  const Record& request = item.request;
  if (has_launcher_option(item, {"map-by", "bind-to", "rankfile"})) return {};
  const int used = std::min(nodes, nodes_needed(item, node));
  const Index ranks_per_node = ceil_div(request.ranks, used);
  const std::string mapping = used > 1 ? fmt::format("ppr:{}:node", ranks_per_node) : "slot";
  if (!names_its_hosts(item) && ranks_per_node * request.threads > node.cores_for(request)) {
    if (used == 1) return {"--oversubscribe", "--bind-to", "none"};
    return {"--map-by", mapping + ":OVERSUBSCRIBE", "--bind-to", "none"};
  }
  std::vector<std::string> words;
  if (request.smt) words.emplace_back("--use-hwthread-cpus");
  if (item.is_on_gpu() || node.is_confined) {
    // Unbound ranks keep the sweep's mask. A GPU's rank then moves next to its GPU, which only it knows.
    words.insert(words.end(), {"--map-by", mapping, "--bind-to", "none"});
  } else {
    words.insert(words.end(), {"--map-by", fmt::format("{}:PE={}", mapping, request.threads), "--bind-to",
                               request.smt ? "hwthread" : "core"});
  }
  return words;
}

}  // namespace

std::string find_mpirun() {
  if (const char* named = std::getenv("SCALELAB_MPIRUN")) return named;
  const Path built_with = SCALELAB_BUILD_MPIEXEC;
  for (const Path& candidate : {built_with.parent_path() / "mpirun", built_with}) {
    if (candidate.is_absolute() && find_program(candidate)) return candidate;
  }
  return "mpirun";
}

bool names_its_hosts(const Case& item) {
  return has_launcher_option(item, {"host", "H", "hostfile", "machinefile"});
}

Command launch_command(const Case& item, const std::vector<std::string>& program, const NodeShape& node,
                       int nodes) {
  Command command{.words = {find_mpirun(), "-n", std::to_string(item.request.ranks)},
                  .environment = item.launch.environment};
  const auto append = [&](const std::vector<std::string>& words) {
    command.words.insert(command.words.end(), words.begin(), words.end());
  };
  if (::geteuid() == 0) append({"--allow-run-as-root"});
  append(binding_arguments(item, node, nodes));

  command.environment.emplace("OMP_NUM_THREADS", std::to_string(item.request.threads));
  // Ranks on other nodes get only the variables that are named.
  for (const auto& variable : command.environment) append({"-x", variable.first});
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name(text.substr(0, text.find('=')));
    if (name.starts_with("OMP_") && !command.environment.contains(name)) append({"-x", name});
  }
  append(item.launch.launcher_arguments);
  append(program);
  return command;
}

}  // namespace scalelab

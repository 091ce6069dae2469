#pragma once

#include "study/launch/launch_command.hpp"
#include "study/plan/study_file.hpp"
#include "tests/support/test_files.hpp"
#include "workloads/builtin.hpp"

namespace scalelab::test {

inline Platforms one_node() {
  const Platform platform{
      .node = {.cores = 8, .hardware_threads = 16, .gpus = 2, .memory_bytes = 1e9, .gpu_memory_bytes = 1e8}};
  return {.cpu = platform, .gpu = platform, .program = "/bin/scalelab"};
}

inline std::vector<Case> cases_of(const std::string& text, const Platforms& platforms = one_node()) {
  static const Registry registry = builtin_workloads();
  return plan_cases(read_study(parse_settings(text, "s.toml"), scratch_path("s.toml"), registry), platforms);
}

inline std::vector<Case> matmul_cases(const std::string& keys, const Platforms& platforms = one_node()) {
  return cases_of("[[series]]\nworkload = 'matmul'\n" + keys, platforms);
}

inline std::string label_of(const Case& item) { return case_label(item.request); }

inline std::string launch_line(const Case& item, const Platforms& platforms = one_node()) {
  return launch_command(item, platforms, StudyFolder("/study")).as_typed();
}

template <class Function>
auto each_of(const std::vector<Case>& cases, const Function& function) {
  std::vector<std::decay_t<std::invoke_result_t<Function, Case>>> values;
  std::ranges::transform(cases, std::back_inserter(values), function);
  return values;
}

}  // namespace scalelab::test

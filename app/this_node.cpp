#include "app/this_node.hpp"

#include "backends/gpu.hpp"
#include "backends/host_limits.hpp"
#include "backends/topology.hpp"

namespace scalelab {

NodeShape survey_this_node() {
  const Topology topology(false);
  const CpuList cpus = topology.undo_openmp_pinning();
  const auto within_quota = [quota = cpu_quota()](std::size_t count) {
    return std::max(1, static_cast<int>(std::min(static_cast<double>(count), quota.value_or(1e9))));
  };
  const GpuSurvey survey = survey_gpus();
  NodeShape node{.cores = within_quota(topology.cores_of(cpus).size()),
                 .hardware_threads = within_quota(cpus.size()),
                 .is_confined = topology.cores_of(cpus) != topology.cores_of(topology.permitted_cpus()),
                 .gpus = static_cast<int>(survey.gpus.size()),
                 .why_no_gpu = survey.problem,
                 .memory_bytes = available_memory()};
  if (!survey.gpus.empty()) {
    node.gpu_memory_bytes =
        static_cast<double>(std::ranges::min(survey.gpus, {}, &GpuInfo::memory_bytes).memory_bytes);
  }
  return node;
}

Path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace scalelab

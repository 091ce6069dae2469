#include "app/provenance.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <array>

#include "app/build_info.hpp"
#include "core/text.hpp"
#include "study/launch/process.hpp"

namespace scalelab {
namespace {

/// Records get published, so only variables that are known to change speed go in.
bool affects_speed(std::string_view name) {
  constexpr std::array prefixes{
      "OMP_",         "GOMP_",         "KMP_",         "OPENBLAS_",     "GOTO_",          "MKL_",
      "BLIS_",        "NCCL_",         "CUBLAS_",      "CUDA_VISIBLE",  "CUDA_DEVICE",    "CUDA_MPS",
      "CUDA_LAUNCH",  "NVIDIA_TF32",   "UCX_",         "FI_",           "MPICH_",         "I_MPI_",
      "OMPI_MCA_pml", "OMPI_MCA_btl",  "OMPI_MCA_mtl", "OMPI_MCA_coll", "OMPI_MCA_hwloc", "OMPI_MCA_rmaps",
      "LD_PRELOAD",   "LOADEDMODULES", "SCALELAB_NCCL"};
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

std::string compiler_name() {
#ifdef __clang__
  return __VERSION__;
#else
  return "GCC " __VERSION__;
#endif
}

}  // namespace

Provenance gather_provenance(const std::vector<std::string>& command) {
  std::error_code ignored;
  Provenance provenance{.command = command,
                        .directory = std::filesystem::current_path(ignored),
                        .started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
                        .version = build_version(),
                        .commit = build_commit(),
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

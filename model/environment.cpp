#include "model/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <initializer_list>

namespace scalelab {
namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool tunes_a_library(std::string_view name) {
  return starts_with_any(name, {"LOADEDMODULES", "LD_PRELOAD", "OMP_", "GOMP_", "KMP_", "OPENBLAS_", "GOTO_",
                                "MKL_", "BLIS_", "NCCL_", "CUBLAS_", "CUDA_LAUNCH", "NVIDIA_TF32"});
}

}  // namespace

Variables own_environment() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

Variables user_variables() {
  Variables variables = own_environment();
  std::erase_if(variables,
                [](const auto& variable) { return variable.first != "USER" && variable.first != "LOGNAME"; });
  return variables;
}

bool affects_speed(std::string_view name) {
  return tunes_a_library(name) ||
         starts_with_any(
             name, {"CUDA_VISIBLE",  "CUDA_DEVICE",    "CUDA_MPS",       "UCX_",          "FI_",
                    "MPICH_",        "I_MPI_",         "OMPI_MCA_pml",   "OMPI_MCA_btl",  "OMPI_MCA_mtl",
                    "OMPI_MCA_coll", "OMPI_MCA_hwloc", "OMPI_MCA_rmaps", "SCALELAB_NCCL", "GLIBC_TUNABLES",
                    "MALLOC_",       "KOKKOS_",        "GMX_",           "XLA_",          "PYTORCH_",
                    "JULIA_CPU"});
}

bool must_hold_along_a_curve(std::string_view name) {
  const auto follows_the_count = {"NUM_THREADS", "AFFINITY", "OMP_PLACES", "HW_SUBSET"};
  return tunes_a_library(name) && !starts_with_any(name, {"NCCL_DEBUG", "NCCL_HOSTID"}) &&
         std::ranges::none_of(follows_the_count,
                              [&](const char* part) { return name.find(part) != std::string_view::npos; });
}

}  // namespace scalelab

#include "measure/gpu_neighbours.hpp"

#include <chrono>
#include <thread>

#include "backends/gpu_sensors.hpp"

namespace scalelab {
namespace {

/// NVML averages over a sixth of a second to a second, by the model, and renews the figure as often.
constexpr std::chrono::milliseconds longest_trail{2100};
constexpr std::chrono::milliseconds between_polls{20};
constexpr double busy_share_beside_a_program = 0.05;
/// A container hides other programs from the list. A desktop, which is in no list, stays below this.
constexpr double busy_share_alone = 0.3;

bool seems_busy(const GpuSensors& gpu, int own_contexts) {
  const bool has_company = gpu.programs() > own_contexts;
  const std::optional<double> share = gpu.busy_share();
  if (!share) return has_company;
  return *share >= (has_company ? busy_share_beside_a_program : busy_share_alone);
}

}  // namespace

std::set<std::string> gpus_busy_with_others(const std::vector<std::string>& uuids, int own_contexts) {
  std::set<std::string> busy(uuids.begin(), uuids.end());
  const auto deadline = std::chrono::steady_clock::now() + longest_trail;
  for (;; std::this_thread::sleep_for(between_polls)) {
    std::erase_if(busy, [&](const std::string& uuid) { return !seems_busy(GpuSensors(uuid), own_contexts); });
    if (busy.empty() || std::chrono::steady_clock::now() > deadline) return busy;
  }
}

}  // namespace scalelab

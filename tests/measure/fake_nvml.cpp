// Stands in for the driver's library: one GPU, whose power limit is lowered and met.

#include <string_view>

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's.
extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByUUID(const char* uuid, void** gpu) {
  static int only_gpu = 0;
  *gpu = &only_gpu;
  return std::string_view(uuid) == "GPU-1" ? 0 : 6;
}

int nvmlDeviceGetTotalEnergyConsumption(void* /*gpu*/, unsigned long long* millijoules) {
  *millijoules = 5'000'000'000'500;
  return 0;
}

// As in drivers that lack the newer name.
int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*gpu*/, unsigned long long* reasons) {
  *reasons = 0x4;
  return 0;
}

int nvmlDeviceGetEnforcedPowerLimit(void* /*gpu*/, unsigned* milliwatts) {
  *milliwatts = 400'000;
  return 0;
}

int nvmlDeviceGetPowerManagementDefaultLimit(void* /*gpu*/, unsigned* milliwatts) {
  *milliwatts = 700'000;
  return 0;
}

int nvmlDeviceGetClockInfo(void* /*gpu*/, int /*clock*/, unsigned* /*megahertz*/) { return 3; }

int nvmlDeviceGetUtilizationRates(void* /*gpu*/, unsigned* percents) {
  percents[0] = 12;
  percents[1] = 0;
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* /*gpu*/, unsigned* count, void* /*processes*/) {
  *count = 2;
  return 7;
}
}
// NOLINTEND(readability-identifier-naming)

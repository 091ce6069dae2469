// Stands in for a profiler. Named in NVTX_INJECTION64_PATH, it prints each range inside those around it, as
// "NVTX sample/step/forces/".

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cstdio>
#include <string>
#include <vector>

namespace {

std::vector<std::string> open_ranges{""};

int push_range(const char* name) {
  open_ranges.push_back(open_ranges.back() + name + "/");
  std::fprintf(stderr, "NVTX %s\n", open_ranges.back().c_str());
  return 0;
}

int pop_range() {
  open_ranges.pop_back();
  return 0;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): NVTX looks for this name.
extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size) == 0) return 0;
  *table[NVTX_CBID_CORE_RangePushA] = reinterpret_cast<NvtxFunctionPointer>(push_range);
  *table[NVTX_CBID_CORE_RangePop] = reinterpret_cast<NvtxFunctionPointer>(pop_range);
  return 1;
}

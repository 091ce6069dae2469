#include <gmock/gmock.h>

#include "measure/probe/cpu_capacity.hpp"
#include "measure/probe/links.hpp"
#include "measure/probe/repeats.hpp"
#include "measure/probe/setup_faults.hpp"

namespace scalelab::probe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Probe, CountsAndWorkingSetsDoubleAndEndAtTheWhole) {
  EXPECT_THAT(busy_counts(1), ElementsAre(1));
  EXPECT_THAT(busy_counts(8), ElementsAre(1, 2, 4, 8));
  EXPECT_THAT(busy_counts(12), ElementsAre(1, 2, 4, 8, 12));
  EXPECT_THAT(working_sets(16, 200), ElementsAre(16, 32, 64, 200));
}

TEST(Probe, SamplesAreLongEnoughAndAStallMovesNeitherPace) {
  int full_samples = 0;
  const Pace pace = measure_pace(
      [&](Index repeats) {
        const double seconds = static_cast<double>(repeats) * 1e-6;
        full_samples += seconds > 0.09 ? 1 : 0;
        return full_samples == 2 ? 30 * seconds : seconds;
      },
      {0.1, 5});
  EXPECT_EQ(full_samples, 5);
  EXPECT_NEAR(pace.best, 1e6, 1e-3);
  EXPECT_NEAR(pace.median, 1e6, 1e-3);
}

TEST(Probe, OpenBlasGetsNoMoreCallersThanItWasBuiltFor) {
  EXPECT_EQ(most_blas_callers("OpenBLAS 0.3.21 USE_OPENMP Zen MAX_THREADS=64"), 64);
  EXPECT_EQ(most_blas_callers("OpenBLAS 0.3.21 Zen SINGLE_THREADED"), 1);
  EXPECT_GT(most_blas_callers("/lib/libmkl_rt.so"), 1000);
}

TEST(Probe, VerySlowWorkIsDoneOnce) {
  int calls = 0;
  EXPECT_EQ(measure_pace([&](Index) { return 4.0 * ++calls; }, {0.1, 5}).best, 0.25);
  EXPECT_EQ(calls, 1);
}

TEST(Probe, LinksAreMeasuredInsideTheFirstNodeAndToTheSecond) {
  const RanksByNode nodes{{0, 3, 5}, {1, 4}, {2}};
  const LinkPattern inside = pattern_inside_node(nodes);
  EXPECT_THAT(inside.pair, ElementsAre(Flow{0, 5}, Flow{5, 0}));
  EXPECT_THAT(inside.whole_node, ElementsAre(Flow{0, 3}, Flow{3, 5}, Flow{5, 0}));
  const LinkPattern across = pattern_between_nodes(nodes);
  EXPECT_THAT(across.pair, ElementsAre(Flow{0, 1}, Flow{1, 0}));
  EXPECT_THAT(across.whole_node, ElementsAre(Flow{0, 1}, Flow{1, 0}, Flow{3, 4}, Flow{4, 3}));
  EXPECT_EQ(across.senders_per_node, 2);
  EXPECT_THAT(pattern_inside_node({{0}, {1}}).pair, IsEmpty());
  EXPECT_THAT(pattern_between_nodes({{0, 1}}).pair, IsEmpty());
}

Processor processor_with(const std::string& blas, double share_of_peak) {
  return {.capacities = {{.peaks = {{"f64", 1e11}}, .blas = {{"f64", share_of_peak * 1e11}}}}, .blas = blas};
}

std::string text_of(const std::vector<Warning>& faults) {
  std::string text;
  for (const Warning& fault : faults) text += fault.name() + ": " + fault.message + "\n";
  return text;
}

constexpr const char* haswell = "OpenBLAS 0.3.21 DYNAMIC_ARCH USE_OPENMP Haswell";

TEST(SetupFaults, ASlowBlasComesWithItsKernelAndTheCure) {
  const auto faults = [](const std::string& blas, double share, const CpuSetup& setup) {
    return text_of(cpu_faults(processor_with(blas, share), setup));
  };
  EXPECT_EQ(faults(haswell, 0.85, {.instruction_set = "AVX2", .forced_blas_kernel = "Haswell"}), "");
  EXPECT_THAT(faults(haswell, 0.45, {.instruction_set = "AVX3", .forced_blas_kernel = "Haswell"}),
              testing::ContainsRegex("slow-blas: .*Haswell.* 45% .*OPENBLAS_CORETYPE=Haswell.* unset"));
  EXPECT_THAT(faults(haswell, 0.45, {.instruction_set = "AVX3"}),
              HasSubstr("set OPENBLAS_CORETYPE=SkylakeX"));
  EXPECT_THAT(faults(haswell, 0.45, {.instruction_set = "AVX2"}), testing::Not(HasSubstr("CORETYPE")));
  EXPECT_THAT(faults("/lib/libblas.so.3", 0.05, {}), HasSubstr("BLA_VENDOR"));
}

TEST(SetupFaults, EachFaultOfACpuIsNamed) {
  const Processor good = processor_with(haswell, 0.9);
  EXPECT_EQ(text_of(cpu_faults(
                good, {.usable_cores = 4, .quota = 4, .governor = "performance", .contention = 0.01})),
            "");
  EXPECT_THAT(text_of(cpu_faults(good, {.usable_cores = 64, .quota = 2.5})),
              HasSubstr("2.5 of the 64 cores"));
  EXPECT_EQ(cpu_faults(good, {.governor = "powersave"}).at(0).code, WarningCode::powersave);
  EXPECT_EQ(cpu_faults(good, {.contention = 0.3}).at(0).code, WarningCode::contended);
  EXPECT_EQ(cpu_faults(processor_with("OpenBLAS 0.3.21 Zen", 0.9), {}).at(0).code,
            WarningCode::pthreads_blas);
}

TEST(SetupFaults, EachFaultOfAGpuIsNamed) {
  Processor gpu = processor_with("cuBLAS", 0.9);
  EXPECT_THAT(gpu_faults(gpu, {}), IsEmpty());
  EXPECT_THAT(text_of(gpu_faults(gpu, {2, "it was too hot"})),
              testing::ContainsRegex("gpu-in-use: 2 other programs.*throttled: .*too hot"));
  gpu.capacities[0].peaks["f64-matrix"] = 2e11;
  EXPECT_EQ(gpu_faults(gpu, {}).at(0).code, WarningCode::slow_blas);
  gpu.capacities[0].blas.clear();
  EXPECT_THAT(gpu_faults(gpu, {}), IsEmpty());
}

}  // namespace
}  // namespace scalelab::probe

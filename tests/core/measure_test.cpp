#include "core/measure.hpp"

#include <chrono>
#include <thread>

#include "tests/support/mpi_main.hpp"

namespace scalelab::test {
namespace {

/// Writes down each call by its initial. The last rank's steps are slow.
class LoggingInstance final : public Instance {
 public:
  std::string calls;

  void upload() override { calls += 'u'; }
  void reset() override { calls += 'r'; }
  void step() override {
    calls += 's';
    if (world().rank() == world().size() - 1) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  void download() override { calls += 'd'; }
  Findings check() override {
    calls += 'c';
    return {};
  }
  void write_output(const Path& /*path*/) override { calls += 'w'; }
};

TEST(Measure, WarmsUpAndStartsEverySampleAfresh) {
  LoggingInstance instance;
  const Measurement measurement = measure(instance, world(), {.steps = 2, .samples = 3});
  EXPECT_THAT(instance.calls, testing::MatchesRegex("u(rss){4,}dc"));
  EXPECT_EQ(measurement.seconds.size(), 3U);
  EXPECT_FALSE(measurement.transfers.index_seconds);
  EXPECT_EQ(measurement.transfers.upload_seconds.has_value(), on_gpu());
}

TEST(Measure, TheSlowestRankCountsAndSixSamplesAreTheFewest) {
  LoggingInstance instance;
  const Measurement measurement = measure(instance, world(), {.steps = 2, .budget_seconds = 0});
  ASSERT_EQ(measurement.seconds.size(), 6U);
  ASSERT_EQ(std::ssize(measurement.activity), world().size());
  for (std::size_t sample = 0; sample < 6; ++sample) {
    double slowest = 0;
    for (const RankActivity& rank : measurement.activity)
      slowest = std::max(slowest, rank.compute_seconds[sample] + rank.wait_seconds[sample]);
    EXPECT_DOUBLE_EQ(measurement.seconds[sample], slowest);
    EXPECT_GE(slowest, 0.02);  // A sleep is never cut short.
  }
}

}  // namespace
}  // namespace scalelab::test

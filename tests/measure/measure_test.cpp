#include "measure/measure.hpp"

#include <chrono>
#include <thread>

#include "tests/support/mpi_main.hpp"

namespace scalelab::test {
namespace {

/// Writes down each call by its initial. The last rank's steps are slow.
class LoggingInstance final : public Instance {
 public:
  std::string calls;
  std::chrono::milliseconds reset_time{0};

  void upload() override { calls += 'u'; }
  void reset() override {
    calls += 'r';
    std::this_thread::sleep_for(reset_time);
  }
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

/// Reports that the last rank waited for each of these shares of a step, in turn, and for the last ever
/// after.
Sensors disturbed_by(std::vector<double> shares) {
  return {.take_seconds_waited = [shares = std::move(shares), calls = std::size_t{0}]() mutable {
    const double share = shares[std::min(calls++ / 2, shares.size() - 1)];
    return world().rank() == world().size() - 1 ? share * 1e3 : 0;
  }};
}

TEST(Measure, DisturbedSamplesAreDroppedAndMadeUp) {
  LoggingInstance instance;
  const Measurement measurement =
      measure(instance, world(), {.samples = 3, .budget_seconds = 1e3}, disturbed_by({1, 0, 1, 1, 1, 0}));
  EXPECT_EQ(measurement.seconds.size(), 3U);
  EXPECT_EQ(measurement.activity.at(0).compute_seconds.size(), 3U);
  EXPECT_EQ(measurement.dropped_samples, 4);
  EXPECT_EQ(consequence_of(measurement.warnings), Consequence::remark);
}

TEST(Measure, ADisturbanceThatLastsEndsTheSamplingAndIsNamed) {
  LoggingInstance instance;
  const Measurement measurement =
      measure(instance, world(), {.samples = 3, .busy_limit = 0.1}, disturbed_by({1}));
  EXPECT_EQ(measurement.seconds.size(), 3U);
  EXPECT_TRUE(has_warning(measurement.warnings, WarningCode::contended));
  const Measurement allowed = measure(instance, world(), {.samples = 3, .busy_limit = 1}, disturbed_by({1}));
  EXPECT_TRUE(has_warning(allowed.warnings, WarningCode::busy));
  EXPECT_EQ(consequence_of(allowed.warnings), Consequence::remark);
}

/// A counter that the clock drives. The reader's own timing is tested with made-up times.
EnergyMeter meter_of(const std::string& part, double watts) {
  return {part, [watts, start = std::chrono::steady_clock::now()] {
            return watts * std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
          }};
}

EnergyMeter dead_meter(const std::string& part) {
  return {part, [] { return std::optional<double>(); }};
}

TEST(Energy, PowerIsTakenBetweenTheStepsOfASlowCounter) {
  PowerEstimate estimate;
  // 300 W, in steps of 100 ms. From the first reading to the last it would seem 280 W.
  for (int millisecond = 10; millisecond <= 1080; millisecond += 10) {
    EXPECT_EQ(estimate.watts().has_value(), millisecond > 200);
    const int steps = millisecond / 100;
    estimate.note(millisecond / 1000.0, 1e6 + 30 * steps);
  }
  EXPECT_NEAR(estimate.watts().value_or(0), 300, 1e-6);
  for (const std::optional<double> faulty : {std::optional<double>(), std::optional(0.0)}) {
    PowerEstimate broken = estimate;
    broken.note(1.1, faulty);
    broken.note(1.2, 2e6);
    EXPECT_FALSE(broken.watts());
  }
}

TEST(Energy, APartIsSummedOverTheRanksOrLeftOutWhole) {
  LoggingInstance instance;
  const bool is_last = world().rank() == world().size() - 1;
  const Sensors sensors{{meter_of("gpu", 300),
                         is_last ? dead_meter("cpu") : meter_of("cpu", 100),
                         {"dram", [] { return 5.0; }}}};
  const Measurement measurement =
      measure(instance, world(), {.steps = 2, .samples = 3, .energy_window_seconds = 1}, sensors);
  ASSERT_TRUE(measurement.energy);
  EXPECT_THAT(measurement.energy->watts,
              testing::ElementsAre(testing::Pair("gpu", testing::DoubleNear(300 * world().size(), 100))));
  EXPECT_GE(measurement.energy->window_seconds, 1);
  EXPECT_GE(measurement.energy->seconds_per_step, 0.01);
  EXPECT_EQ(measurement.seconds.size(), 3U);
  EXPECT_THAT(instance.calls, testing::MatchesRegex("u(rss){5,}dc"));
}

TEST(Energy, NoWindowIsRunWithoutAReadableCounterOrWhenNoneIsWanted) {
  for (const auto& [meter, window] : {std::pair{dead_meter("cpu"), 100.0}, {meter_of("cpu", 100), 0.0}}) {
    LoggingInstance instance;
    const Sensors sensors{{meter}, [&] { instance.calls += '.'; }};
    EXPECT_FALSE(measure(instance, world(), {.samples = 2, .energy_window_seconds = window}, sensors).energy);
    EXPECT_THAT(instance.calls, testing::EndsWith("rs.rs.rs.dc"));
  }
}

TEST(Energy, LongResetsDiluteTheWindow) {
  LoggingInstance instance;
  instance.reset_time = std::chrono::milliseconds(100);
  const Measurement measurement =
      measure(instance, world(), {.samples = 1, .energy_window_seconds = 0.5}, {{meter_of("cpu", 100)}});
  EXPECT_THAT(measurement.warnings,
              testing::Contains(testing::Field(&Warning::code, WarningCode::diluted_energy)));
}

}  // namespace
}  // namespace scalelab::test

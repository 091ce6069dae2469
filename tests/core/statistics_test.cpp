#include "core/statistics.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace scalelab {
namespace {

TEST(Statistics, TheMedianIgnoresAStall) {
  EXPECT_EQ(median({2, 90, 1}), 2);
  EXPECT_EQ(median({4, 1, 2, 90}), 3);
}

TEST(Statistics, TheIntervalTakesTheOrderStatisticsOfTheSignTest) {
  EXPECT_FALSE(median_interval({1, 2, 3, 4, 5}));
  for (const auto& [count, low] : {std::pair{6, 1}, {9, 2}, {20, 6}, {100, 40}, {2000, 956}}) {
    std::vector<double> values(count);
    std::iota(values.rbegin(), values.rend(), 1);
    EXPECT_EQ(median_interval(values)->low, low);
    EXPECT_EQ(median_interval(values)->high, count + 1 - low);
  }
}

}  // namespace
}  // namespace scalelab

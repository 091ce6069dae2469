#include "decomposition/summa_plan.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace scalelab::summa_plan_test {
namespace {

TEST(BlockPartition, CoversEveryIndexOnceAndEvenly) {
  for (const Index total : {0, 1, 7, 64, 1009}) {
    for (int parts = 1; parts <= 64; ++parts) {
      const BlockPartition partition(total, parts);
      Index next = 0;
      for (int part = 0; part < parts; ++part) {
        const Range range = partition.range(part);
        ASSERT_EQ(range.begin, std::exchange(next, range.end));
        ASSERT_LE(partition.largest() - range.size(), 1);
        for (Index index = range.begin; index < range.end; ++index) ASSERT_EQ(partition.owner(index), part);
      }
      ASSERT_EQ(next, total);
    }
  }
  EXPECT_EQ(BlockPartition(Index{3} << 40, 3).range(2).begin, Index{2} << 40);
}

TEST(SummaPlan, TheGridFollowsTheShape) {
  EXPECT_EQ(summa_grid({1000, 1000, 1000}, 16), (ProcessGrid{4, 4}));
  EXPECT_EQ(summa_grid({1000, 1000, 1000}, 7), (ProcessGrid{7, 1}));
  EXPECT_EQ(summa_grid({100'000, 100, 1000}, 16), (ProcessGrid{16, 1}));
  EXPECT_EQ(summa_grid({1000, 4000, 1000}, 16), (ProcessGrid{2, 8}));
  // Columns that are one granule cannot be shared out.
  EXPECT_EQ(summa_grid({16, 32, 1000}, 8), (ProcessGrid{2, 4}));
  EXPECT_EQ(summa_grid({16, 32, 1000}, 8, 32).columns, 1);
}

void expect_panels_with_their_owners(ProductShape shape, int ranks, Index granule) {
  const ProcessGrid grid = summa_grid(shape, ranks);
  ASSERT_EQ(grid.rows * grid.columns, ranks);
  Index next = 0;
  for (const Panel& panel : summa_panels(shape.k, grid, 100, granule)) {
    ASSERT_EQ(panel.inner.begin, std::exchange(next, panel.inner.end));
    ASSERT_THAT(panel.inner.size(), testing::AllOf(testing::Gt(0), testing::Le(100)));
    const SummaBlocks owner =
        summa_blocks(shape, grid, panel.b_owner * grid.columns + panel.a_owner, granule);
    ASSERT_EQ(intersect(panel.inner, owner.a_columns), panel.inner);
    ASSERT_EQ(intersect(panel.inner, owner.b_rows), panel.inner);
    for (const Range range : {panel.inner, owner.columns, owner.a_columns, owner.b_rows})
      ASSERT_EQ(range.size() % granule, 0);
  }
  ASSERT_EQ(next, round_up(shape.k, granule));
}

TEST(SummaPlan, EveryPanelLiesWithItsOwnersInWholeGranules) {
  std::vector<int> rank_counts(64);
  std::iota(rank_counts.begin(), rank_counts.end(), 1);
  rank_counts.insert(rank_counts.end(), {1000, 4096, 4099});
  for (const int ranks : rank_counts) {
    for (const ProductShape shape : {ProductShape{3, 3, 3}, {997, 1009, 1013}}) {
      for (const Index granule : {1, 2, 4}) expect_panels_with_their_owners(shape, ranks, granule);
    }
  }
}

}  // namespace
}  // namespace scalelab::summa_plan_test

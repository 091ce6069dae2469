#include "kernels/nbody_tree/octree_divide.hpp"

#include <gmock/gmock.h>

#include <functional>
#include <map>
#include <random>

#include "tests/kernels/serial_loops.hpp"

// Both devices' shapes of tree, divided on the host.

namespace scalelab::nbody::octree_divide_test {
namespace {

struct DividedTree {
  std::vector<Cell<float>> cells;
  std::vector<Extent<float>> extents;
  Levels levels{};
};

/// The keys are one of `pieces` equal ones.
template <TreeShape shape>
DividedTree divided(const std::vector<Key>& keys, Index room, Index pieces = 1) {
  DividedTree tree{std::vector<Cell<float>>(room), std::vector<Extent<float>>(room)};
  SerialTeam team;
  DivideCells<float, shape>{keys.data(),       std::ssize(keys),    pieces * std::ssize(keys),
                            tree.cells.data(), tree.extents.data(), room,
                            &tree.levels}(team);
  return tree;
}

using DrawKey = std::function<Key(std::uint64_t word)>;

/// `key_of` gets a random word of a key.
std::vector<Key> sorted_keys(Index count, const DrawKey& key_of) {
  std::mt19937_64 random(count);
  std::vector<Key> keys;
  for (Index i = 0; i < count; ++i) keys.push_back(key_of(random() >> (64 - bits_in_word)));
  std::sort(keys.begin(), keys.end());
  return keys;
}

/// Returns how many bodies at or below the cell are in a group, counting each once for each of its groups.
Index expect_sound(const DividedTree& tree, const std::vector<Key>& keys, TreeShape shape, Index index) {
  const Cell<float>& cell = tree.cells[index];
  const Range bodies = tree.extents[index].bodies;
  EXPECT_EQ(cell.is_leaf, bodies.size() <= shape.largest_leaf);
  EXPECT_TRUE(!cell.is_group || bodies.size() <= shape.largest_group);
  Index grouped = cell.is_group ? bodies.size() : 0;
  const Range parts{cell.first, cell.first + cell.count};
  if (cell.is_leaf) {
    EXPECT_EQ(parts, bodies);
    return grouped;
  }
  EXPECT_THAT(cell.count, testing::AllOf(testing::Ge(2), testing::Le(shape.most_children())));
  const int shared_bits = common_prefix(keys[bodies.begin], keys[bodies.end - 1]);
  Index next = bodies.begin;
  for (Index child = parts.begin; child < parts.end; ++child) {
    EXPECT_EQ(tree.extents[child].bodies.begin, next);
    if (child > parts.begin) {
      EXPECT_EQ(common_prefix(keys[next - 1], keys[next]) / 3, shared_bits / 3);
    }
    next = tree.extents[child].bodies.end;
    grouped += expect_sound(tree, keys, shape, child);
  }
  EXPECT_EQ(next, bodies.end);
  return grouped;
}

template <TreeShape shape>
void expect_sound(const std::vector<Key>& keys) {
  const DividedTree tree = divided<shape>(keys, 2 * std::ssize(keys));
  EXPECT_LE(tree.levels.count, most_levels);
  EXPECT_EQ(expect_sound(tree, keys, shape, 0), std::ssize(keys));
}

Key evenly_spread(std::uint64_t word) { return {word, word}; }
Key in_the_low_word(std::uint64_t word) { return {7, word}; }
Key in_three_places(std::uint64_t word) { return {word % 3, 0}; }
Key at_every_scale(std::uint64_t word) {
  const std::uint64_t bit = std::uint64_t{1} << word / 2 % bits_in_word;
  return word % 2 == 0 ? Key{bit, 0} : Key{0, bit};
}

TEST(OctreeDivide, ChildrenShareOutTheirParentAndEachBodyIsInOneGroup) {
  const std::map<std::string, DrawKey> draws{{"evenly spread", evenly_spread},
                                             {"in the low word", in_the_low_word},
                                             {"in three places", in_three_places},
                                             {"at every scale", at_every_scale}};
  for (const auto& [name, draw] : draws) {
    for (const Index count : {1, 16, 17, 65, 30011}) {
      SCOPED_TRACE(name + ", " + std::to_string(count));
      const std::vector<Key> keys = sorted_keys(count, draw);
      expect_sound<cpu_tree>(keys);
      expect_sound<gpu_tree>(keys);
    }
  }
}

TEST(OctreeDivide, OnlyACellThatIsLargeAmongAllRanksBodiesIsCutIntoOctants) {
  const std::vector<Key> keys = sorted_keys(5000, evenly_spread);
  const auto root_children = [&](Index pieces) {
    return divided<gpu_tree>(keys, 10000, pieces).cells[0].count;
  };
  EXPECT_EQ(root_children(200), 8);
  EXPECT_EQ(root_children(300), 2);
}

TEST(OctreeDivide, SaysWhenItRunsOutOfRoom) {
  const std::vector<Key> keys = sorted_keys(5000, evenly_spread);
  const Index cells = divided<gpu_tree>(keys, 10000).levels.cells();
  EXPECT_EQ(divided<gpu_tree>(keys, cells).levels.cells(), cells);
  for (const Index room : {Index{1}, Index{8}, cells - 1})
    EXPECT_GT(divided<gpu_tree>(keys, room).levels.cells(), room);
}

}  // namespace
}  // namespace scalelab::nbody::octree_divide_test

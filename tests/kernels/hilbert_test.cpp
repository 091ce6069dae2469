#include "kernels/nbody_tree/hilbert.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <map>

namespace scalelab::nbody::hilbert_test {
namespace {

Key key_at(const Cube& cube, Vector3<double> position) {
  static const std::vector<std::uint16_t> table = hilbert_table();
  return hilbert_key(table.data(), cube, position);
}

TEST(Hilbert, StepsFromEachCellToANeighbourAtEveryDepth) {
  constexpr int across = 16;
  for (int depth = 4; depth <= key_levels; ++depth) {
    const double cells = std::ldexp(1, depth);
    const auto block = [&](double fraction) { return std::floor(fraction * cells / across) * across; };
    std::map<Key, Vector3<double>> curve;
    for (int i = 0; i < across * across * across; ++i) {
      const Vector3<double> cell =
          Vector3<double>{block(0.31), block(0.77), block(0.58)} +
          Vector3<int>{i % across, i / across % across, i / across / across}.as<double>();
      curve[key_at({{}, cells}, cell)] = cell;
    }
    ASSERT_EQ(curve.size(), across * across * across) << depth;
    for (auto next = std::next(curve.begin()); next != curve.end(); ++next) {
      const Vector3<double> step = next->second - std::prev(next)->second;
      ASSERT_EQ(dot(step, step), 1) << depth;
    }
  }
}

TEST(Hilbert, KeysShareTheDigitsOfTheCellsThatHoldBoth) {
  for (int level = 0; level < key_levels; ++level) {
    const Key corner = key_at({{}, 1}, {0, 0, 0});
    const Key other = key_at({{}, 1}, {0, std::ldexp(0.5, -level), 0});
    EXPECT_EQ(common_prefix(corner, other) / 3, level);
    for (int above = 0; above < level; ++above)
      EXPECT_EQ(corner.bits(3 * above, 3), other.bits(3 * above, 3));
    EXPECT_NE(corner.bits(3 * level, 3), other.bits(3 * level, 3));
  }
}

TEST(Hilbert, TheCommonPrefixEndsAtTheFirstBitThatDiffers) {
  const Key key{0x0123456789abcdef, 0x0fedcba987654321};
  EXPECT_EQ(common_prefix(key, key), key_bits);
  for (int bit = 0; bit < key_bits; ++bit) {
    Key other = key;
    (bit < bits_in_word ? other.high : other.low) ^= std::uint64_t{1}
                                                     << (bits_in_word - 1 - bit % bits_in_word);
    EXPECT_EQ(common_prefix(key, other), bit);
    EXPECT_NE(key.bits(bit, 1), other.bits(bit, 1));
  }
}

TEST(Hilbert, AnyPositionHasAPlace) {
  const Cube unit{{}, 1};
  EXPECT_EQ(key_at(unit, {-5, std::nan(""), -HUGE_VAL}), key_at(unit, {0, 0, 0}));
  EXPECT_EQ(key_at(unit, {1, 7, HUGE_VAL}), key_at(unit, {1 - 1e-15, 1 - 1e-15, 1 - 1e-15}));
  EXPECT_LT(key_at({{3, 3, 3}, 0}, {3, 3, 3}), Key::beyond());
}

TEST(Hilbert, TheCubeStaysWhileItFits) {
  const Cube cube = cube_around({{0, 0, 0}, {8, 4, 2}});
  EXPECT_EQ(cube.side, 10);
  EXPECT_TRUE(still_fits(cube, {{-0.5, 0, 0}, {8.5, 4, 2}}));
  EXPECT_FALSE(still_fits(cube, {{0, 0, 0}, {16, 4, 2}}));
  EXPECT_FALSE(still_fits(cube, {{0, 0, 0}, {1, 1, 1}}));
}

}  // namespace
}  // namespace scalelab::nbody::hilbert_test

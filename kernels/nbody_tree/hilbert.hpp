#pragma once

#include <cstdint>
#include <vector>

#include "kernels/nbody_tree/box.hpp"

// Places along a Hilbert curve through a cube. Each level halves the cube's side and adds one octal digit.

namespace scalelab::nbody {

/// One word's 20 levels would leave a whole cluster in one place when an outlier is a million radii away.
inline constexpr int levels_in_word = 20;
inline constexpr int key_levels = 2 * levels_in_word;
inline constexpr int bits_in_word = 3 * levels_in_word;
inline constexpr int key_bits = 3 * key_levels;

struct Key {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  /// This key comes after every place on the curve.
  static constexpr Key beyond() { return {~std::uint64_t{0}, 0}; }

  /// Bit 0 is the coarsest. The `count` bits must lie in one word.
  constexpr int bits(int first, int count) const {
    const std::uint64_t word = first < bits_in_word ? high : low;
    return static_cast<int>(word >> (bits_in_word - count - first % bits_in_word) & ((1U << count) - 1));
  }
  friend constexpr bool operator==(Key a, Key b) { return a.high == b.high && a.low == b.low; }
  friend constexpr bool operator<(Key a, Key b) { return a.high != b.high ? a.high < b.high : a.low < b.low; }
};

/// How many leading bits two places on the curve share. In a kernel, nvcc miscompiles the standard bit
/// counts.
constexpr int common_prefix(Key a, Key b) {
  const bool is_in_high = a.high != b.high;
  const std::uint64_t differing = is_in_high ? a.high ^ b.high : a.low ^ b.low;
  if (differing == 0) return key_bits;
  int highest = 0;
  for (int step = 32; step > 0; step /= 2) highest += differing >> (highest + step) != 0 ? step : 0;
  return (is_in_high ? bits_in_word : key_bits) - 1 - highest;
}

struct Cube {
  Vector3<double> corner{};
  double side = 0;

  /// How many of the finest cells lie before `offset` along an axis. Any value gives a valid cell, NaN too.
  constexpr std::uint64_t cell_at(double offset) const {
    constexpr auto cells = static_cast<double>(std::uint64_t{1} << key_levels);
    const double place = offset / side * cells;
    return place > 0 ? static_cast<std::uint64_t>(place < cells ? place : cells - 1) : 0;
  }
};

/// A cube round `bounds`, with room to spare.
Cube cube_around(const Box<double>& bounds);
/// A cube is kept for as long as it fits, since in a new one the curve takes another course and many bodies
/// change their rank.
bool still_fits(const Cube& cube, const Box<double>& bounds);

/// The curve as an automaton that descends two levels at a time. An index is 64 times the curve's
/// orientation, plus two bits each of x, y and z; an entry is 64 times the next orientation, plus two digits.
std::vector<std::uint16_t> hilbert_table();

constexpr Key hilbert_key(const std::uint16_t* table, const Cube& cube, Vector3<double> position) {
  const std::uint64_t x = cube.cell_at(position.x - cube.corner.x);
  const std::uint64_t y = cube.cell_at(position.y - cube.corner.y);
  const std::uint64_t z = cube.cell_at(position.z - cube.corner.z);
  std::uint64_t entry = 0;
  const auto word_from = [&](int first_shift) {
    std::uint64_t word = 0;
    for (int shift = first_shift; shift > first_shift - levels_in_word; shift -= 2) {
      entry = table[entry / 64 * 64 + (x >> shift & 3) * 16 + (y >> shift & 3) * 4 + (z >> shift & 3)];
      word = word * 64 + entry % 64;
    }
    return word;
  };
  const std::uint64_t high = word_from(key_levels - 2);
  return {high, word_from(levels_in_word - 2)};
}

}  // namespace scalelab::nbody

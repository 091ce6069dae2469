#pragma once

#include <cstdint>

#include "core/index.hpp"

namespace scalelab {

/// The SplitMix64 finaliser: a bijection in which every input bit moves every output bit.
constexpr std::uint64_t mix_bits(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31U);
}

/// Random numbers that depend on the seed, the stream and a global index alone, so that every rank
/// count and device generates the same problem, each rank only its part.
class RandomStream {
 public:
  constexpr RandomStream(Index seed, std::uint64_t stream)
      : key_(mix_bits(mix_bits(static_cast<std::uint64_t>(seed) + golden_ratio) + stream)) {}

  constexpr std::uint64_t bits(Index index) const {
    return mix_bits(key_ + static_cast<std::uint64_t>(index) * golden_ratio);
  }
  /// Uniform in [0, 1).
  constexpr double uniform(Index index) const {
    return static_cast<double>(static_cast<std::int64_t>(bits(index) >> 11U)) * 0x1p-53;
  }
  /// Uniform in [-1, 1).
  constexpr double centred(Index index) const { return 2 * uniform(index) - 1; }

 private:
  static constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15U;
  std::uint64_t key_;
};

}  // namespace scalelab

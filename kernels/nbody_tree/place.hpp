#pragma once

#include "kernels/nbody_tree/hilbert.hpp"

namespace scalelab::nbody {

/// Which migrant is at a place on the curve. A sort moves each place many times, so it holds only the high
/// word of its key, in halves that need no padding. The low word seldom decides.
struct Place {
  std::uint32_t upper;
  std::uint32_t lower;
  int migrant;

  static constexpr Place of(Key key, Index migrant) {
    return {static_cast<std::uint32_t>(key.high >> 32), static_cast<std::uint32_t>(key.high),
            static_cast<int>(migrant)};
  }
  constexpr std::uint64_t high() const { return std::uint64_t{upper} << 32 | lower; }
};

/// Compares places along the curve, and those with one key by their migrants.
struct PlaceOrder {
  /// The low word of each migrant's key.
  const std::uint64_t* low_words;

  constexpr Key key_of(Place place) const { return {place.high(), low_words[place.migrant]}; }

  constexpr bool operator()(const Place& a, const Place& b) const {
    if (a.high() != b.high()) return a.high() < b.high();
    const std::uint64_t low_of_a = low_words[a.migrant];
    const std::uint64_t low_of_b = low_words[b.migrant];
    return low_of_a != low_of_b ? low_of_a < low_of_b : a.migrant < b.migrant;
  }
};

}  // namespace scalelab::nbody

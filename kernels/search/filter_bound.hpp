#pragma once

#include <limits>

#include "core/index.hpp"

namespace scalelab::search {

/// What a filter's arithmetic can get wrong.
struct FilterArithmetic {
  /// The relative error of storing one component.
  double storage_error;
  /// The error of adding one product, relative to the sum of the magnitudes of all terms.
  double addition_error;
  /// The most that underflow can take from a score, for each component.
  double underflow;
  /// Longer vectors could overflow.
  double longest;
};

inline constexpr FilterArithmetic f32_filter{0x1p-24, 0x1p-24, 0x1p-120, 0x1p60};
/// Tensor cores multiply f16 exactly, and truncate where they add: at most 2^-23 a term. This allows four
/// times that.
inline constexpr FilterArithmetic f16_filter{0x1p-11, 0x1p-21, 0x1p-32, 60000};

/// A filter computes score = bias(X) + X . Q in low precision, for a base vector X and a query Q that are
/// centred and scaled. If their squared distance is at most d, then score >= threshold(Q, d).
/// docs/workloads/search.md has the proof. A `square` is the squared length of X or Q, in float64.
class FilterBound {
 public:
  constexpr FilterBound(FilterArithmetic arithmetic, Index dim, double scale)
      : epsilon_(2.5 * arithmetic.storage_error +
                 3 * static_cast<double>(dim + 32) * arithmetic.addition_error),
        alpha_(static_cast<double>(dim) * arithmetic.underflow),
        largest_square_(epsilon_ < 0.5 ? arithmetic.longest * arithmetic.longest : -1),
        squared_scale_(scale * scale),
        square_over_bias_(epsilon_ < 0.5 ? -2 / (1 - epsilon_) : 0) {}

  /// A vector that is not covered is stored as zeros, and all its pairs pass.
  constexpr bool covers(double square) const { return square <= largest_square_; }

  constexpr float bias(double square) const {
    return covers(square) ? static_cast<float>(-(1 - epsilon_) * square / 2) : uncovered_bias;
  }

  constexpr float threshold(double square, double distance) const {
    constexpr float lowest = std::numeric_limits<float>::lowest();
    if (!covers(square)) return lowest;
    const double least = ((1 - epsilon_) * square - squared_scale_ * distance) / 2 - alpha_;
    return least > lowest ? static_cast<float>(least) : lowest;
  }

  /// A pair's floor is at most the threshold at its own distance, and needs only its score. `square` is the
  /// query's.
  constexpr float floor(float score, float bias, double square) const {
    constexpr float lowest = std::numeric_limits<float>::lowest();
    if (bias > 0 || !covers(square)) return lowest;
    return static_cast<float>(score - 1.125 * (epsilon_ * (square + square_over_bias_ * bias) + 2 * alpha_));
  }

  /// A squared distance that no pair with this floor, or a greater one, is beyond.
  constexpr double farthest(double square, float floor) const {
    if (floor <= std::numeric_limits<float>::lowest()) return std::numeric_limits<double>::infinity();
    return ((1 - epsilon_) * square - 2 * static_cast<double>(floor)) / squared_scale_;
  }

  static constexpr float uncovered_bias = 0x1p126F;
  /// The padding that fills the last tile never passes.
  static constexpr float padding_bias = -std::numeric_limits<float>::infinity();
  static constexpr float padding_threshold = std::numeric_limits<float>::infinity();

 private:
  double epsilon_;
  double alpha_;
  double largest_square_;
  double squared_scale_;
  double square_over_bias_;
};

}  // namespace scalelab::search

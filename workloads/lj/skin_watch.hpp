#pragma once

#include <cmath>

namespace scalelab::lj {

/// Follows the largest distance of any atom from where the lists were built. No pair inside the cutoff can be
/// missing from them until that is more than half the skin. All ranks observe the same, and so decide alike.
class SkinWatch {
 public:
  explicit SkinWatch(double skin) : limit_(skin / 2) {}

  /// Takes the distance after one more step.
  void observe(double distance) {
    growth_ = distance - distance_;
    distance_ = distance;
  }
  bool is_used_up() const { return distance_ > limit_; }
  void renew() { distance_ = 0; }

  /// Guesses whether the lists will hold in the next step. A wrong guess costs time, and changes no result.
  bool is_likely_to_last() const { return distance_ + caution * growth_ <= limit_; }

 private:
  /// The distance grows almost evenly, but faster once a faster atom takes the lead.
  static constexpr double caution = 1.25;

  double limit_;
  double distance_ = 0;
  double growth_ = HUGE_VAL;
};

}  // namespace scalelab::lj

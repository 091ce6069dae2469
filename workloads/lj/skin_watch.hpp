#pragma once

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

  /// Guesses whether the lists will hold in the next step: the distance grows almost evenly. A wrong guess
  /// costs time, and misses no pair.
  bool is_likely_to_last() const { return distance_ + growth_ <= limit_; }

 private:
  double limit_;
  double distance_ = 0;
  double growth_ = 0;
};

}  // namespace scalelab::lj

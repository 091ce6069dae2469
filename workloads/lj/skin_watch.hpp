#pragma once

namespace scalelab::lj {

/// Follows the largest distance of any atom from where the lists were built. No pair inside the cutoff can be
/// missing from them until that is more than half the skin. All ranks observe the same, and so decide alike.
///
/// The distance grows almost evenly, so it can be guessed. A wrong guess costs time, and misses no pair.
class SkinWatch {
 public:
  /// A step may go unobserved if the one after it is expected to stay within this share of the limit.
  static constexpr double safe_share = 0.7;

  explicit SkinWatch(double skin) : limit_(skin / 2) {}

  /// Takes the largest distance in one more step and in the unobserved ones before it.
  void observe(double distance) {
    growth_ = (distance - distance_) / (unobserved_ + 1);
    knows_growth_ = true;
    distance_ = distance;
    unobserved_ = 0;
  }
  void pass_over_step() { ++unobserved_; }
  void renew() {
    distance_ = 0;
    unobserved_ = 0;
  }

  bool has_unobserved_steps() const { return unobserved_ > 0; }
  bool lasts_for(double distance) const { return distance <= limit_; }
  bool is_used_up() const { return !lasts_for(distance_); }

  // These guess at the next step. One that is safe is followed by one that is likely to last.
  bool is_likely_to_last() const { return lasts_for(expected_in(1)); }
  bool is_safe() const {
    return knows_growth_ && unobserved_ < most_unobserved && expected_in(2) <= safe_share * limit_;
  }

 private:
  /// Atoms that start from rest gather speed, so an old growth says little.
  static constexpr int most_unobserved = 8;

  double expected_in(int steps) const { return distance_ + (unobserved_ + steps) * growth_; }

  double limit_;
  double distance_ = 0;
  double growth_ = 0;
  bool knows_growth_ = false;
  int unobserved_ = 0;
};

}  // namespace scalelab::lj

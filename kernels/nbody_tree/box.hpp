#pragma once

#include <limits>

#include "kernels/nbody/bodies.hpp"

namespace scalelab::nbody {

/// The smallest box with sides along the axes that holds some points. It starts empty.
template <class Real>
struct Box {
  static constexpr Real far = std::numeric_limits<Real>::max();

  Vector3<Real> low{far, far, far};
  Vector3<Real> high{-far, -far, -far};

  constexpr void add(const Box& other) {
    low = {std::min(low.x, other.low.x), std::min(low.y, other.low.y), std::min(low.z, other.low.z)};
    high = {std::max(high.x, other.high.x), std::max(high.y, other.high.y), std::max(high.z, other.high.z)};
  }

  /// The squared distance to its nearest point; 0 inside.
  constexpr Real distance_squared(Vector3<Real> p) const {
    const Vector3<Real> gap =
        p - Vector3<Real>{std::min(std::max(p.x, low.x), high.x), std::min(std::max(p.y, low.y), high.y),
                          std::min(std::max(p.z, low.z), high.z)};
    return dot(gap, gap);
  }

  /// The squared distance to its farthest corner.
  constexpr double farthest_squared(Vector3<double> p) const {
    const Vector3<double> gap{std::max(p.x - low.x, high.x - p.x), std::max(p.y - low.y, high.y - p.y),
                              std::max(p.z - low.z, high.z - p.z)};
    return dot(gap, gap);
  }
};

/// The operation of a reduction over boxes.
struct JoinBoxes {
  template <class Real>
  constexpr Box<Real> operator()(Box<Real> box, const Box<Real>& other) const {
    box.add(other);
    return box;
  }
};

}  // namespace scalelab::nbody

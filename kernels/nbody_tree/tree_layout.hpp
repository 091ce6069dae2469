#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "kernels/nbody_tree/cells.hpp"

namespace scalelab::nbody {

/// Trees one after another in bytes, each with its cells and then its bodies, so that it is one message. The
/// bytes can be read both as an array of cells and as one of bodies, so a walk needs no copy of them.
template <class Real>
class TreeLayout {
 public:
  /// Returns where the tree starts in those two arrays.
  TreeSize append(TreeSize size) {
    const Index first_cell = bytes_ / bytes_of<Cell<Real>>;
    bytes_ += round_up(size.cells * bytes_of<Cell<Real>>, grain);
    const Index first_body = bytes_ / bytes_of<PointMass<Real>>;
    bytes_ += round_up(size.bodies * bytes_of<PointMass<Real>>, grain);
    return {first_cell, first_body};
  }

  Index bytes() const { return bytes_; }

  static std::vector<Index> lengths_of(std::span<const TreeSize> sizes) {
    std::vector<Index> lengths;
    for (const TreeSize size : sizes) {
      TreeLayout alone;
      alone.append(size);
      lengths.push_back(alone.bytes());
    }
    return lengths;
  }

  static Cell<Real>* cells_in(View<std::byte> bytes) {
    return reinterpret_cast<Cell<Real>*>(bytes.address());
  }
  static PointMass<Real>* bodies_in(View<std::byte> bytes) {
    return reinterpret_cast<PointMass<Real>*>(bytes.address());
  }

 private:
  static constexpr Index grain = std::lcm(bytes_of<Cell<Real>>, bytes_of<PointMass<Real>>);

  Index bytes_ = 0;
};

}  // namespace scalelab::nbody

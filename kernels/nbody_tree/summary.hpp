#pragma once

#include "kernels/nbody_tree/cells.hpp"

// What a rank tells all others of its tree, and how either device finds that.

namespace scalelab::nbody {

/// A set of an outline's boxes has a bit for each.
using BoxSet = std::uint64_t;
inline constexpr BoxSet all_boxes = ~BoxSet{0};
inline constexpr int largest_outline = 64;

/// Counts the bits below it, in pairs, nibbles and bytes. In a kernel, nvcc makes 64 of any std::countr_zero.
constexpr int lowest_bit(std::uint64_t word) {
  std::uint64_t below = (word - 1) & ~word;
  below -= below >> 1 & 0x5555555555555555;
  below = (below & 0x3333333333333333) + (below >> 2 & 0x3333333333333333);
  return static_cast<int>(((below + (below >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}
static_assert(lowest_bit(1) == 0 && lowest_bit(0x5000) == 12 && lowest_bit(std::uint64_t{1} << 63) == 63);

/// A few boxes that hold every group of a rank, and little of the rest of the curve.
template <class Real>
struct Outline {
  int count = 0;
  Box<Real> boxes[largest_outline];

  /// Those of `tried` in which a group might open the cell.
  constexpr BoxSet those_opening(const Multipole<Real>& pole, BoxSet tried) const {
    if (count < largest_outline) tried &= (BoxSet{1} << count) - 1;
    BoxSet opening = 0;
    for (; tried != 0; tried &= tried - 1) {
      const int box = lowest_bit(tried);
      opening |= BoxSet{opens(box, pole)} << box;
    }
    return opening;
  }

  constexpr bool opens(const Multipole<Real>& pole) const {
    for (int box = 0; box < count; ++box) {
      if (opens(box, pole)) return true;
    }
    return false;
  }

 private:
  /// The margin is for a rank that rounds its distances another way.
  constexpr bool opens(int box, const Multipole<Real>& pole) const {
    return !(boxes[box].distance_squared(pole.centre) > pole.reach_squared * static_cast<Real>(1.0001));
  }
};

template <class Real>
struct Summary {
  Multipole<Real> root{};
  Box<Real> box;
  Outline<Real> outline;

  constexpr bool has_bodies() const { return outline.count > 0; }
};

/// All that the host learns of its own tree in a step. There is no summary of a tree that did not fit.
template <class Real>
struct TreeReport {
  Index cells = 0;
  int levels = 0;
  Summary<Real> summary;
};

/// Runs for each box that an outline can have.
template <class Real>
struct ReportTree {
  const Cell<Real>* cells;
  const Extent<Real>* extents;
  const Levels* levels;
  Index room;
  Piece piece;
  TreeReport<Real>* report;

  constexpr void operator()(Index k) const {
    if (k == 0) {
      report->cells = levels->cells();
      report->levels = levels->count;
    }
    if (levels->cells() > room) return;
    Tracer tracer{cells, k};
    tracer.trace(piece);
    Summary<Real>& summary = report->summary;
    summary.outline.boxes[k] = k < tracer.count ? extents[tracer.found].box : Box<Real>{};
    if (k != 0) return;
    summary.outline.count = tracer.count;
    summary.root = cells[0].pole;
    summary.box = extents[0].box;
  }

 private:
  /// Counts the cells of the outline, and finds the one that is wanted. Only the cells on the way to a cut
  /// reach into another rank's piece, so those are replaced by their children.
  struct Tracer {
    const Cell<Real>* cells;
    Index wanted;
    int count = 0;
    int found = 0;

    constexpr void trace(Piece piece) {
      const Cell<Real>& root = cells[0];
      if (root.is_group) return add(0);
      for (int k = 1; k < root.count - 1; ++k) add(root.first + k);
      const int first_room = piece.is_cut_after ? largest_outline / 2 : largest_outline - 1;
      descend(root.first, true, piece.is_cut_before ? first_room : 0);
      descend(root.first + root.count - 1, false, piece.is_cut_after ? largest_outline : 0);
    }

    constexpr void descend(int cell, bool to_first, int most_boxes) {
      while (!cells[cell].is_group && count + cells[cell].count <= most_boxes) {
        const int first = cells[cell].first;
        const int last = first + cells[cell].count - 1;
        cell = to_first ? first : last;
        for (int child = first; child <= last; ++child) {
          if (child != cell) add(child);
        }
      }
      add(cell);
    }

    constexpr void add(int cell) {
      if (count++ == wanted) found = cell;
    }
  };
};

}  // namespace scalelab::nbody

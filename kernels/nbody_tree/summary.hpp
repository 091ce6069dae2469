#pragma once

#include "kernels/nbody_tree/cells.hpp"

// What a rank tells all others of its tree, and how either device finds that.

namespace scalelab::nbody {

/// A set of an outline's boxes has a bit for each.
using BoxSet = std::uint64_t;
inline constexpr BoxSet all_boxes = ~BoxSet{0};
inline constexpr int largest_outline = 64;

/// A few boxes that hold every group of a rank, and little of the rest of the curve.
template <class Real>
struct Outline {
  /// Those after the first `count` are empty.
  alignas(16) Box<Real> boxes[largest_outline];
  int count = 0;

  /// Those of `tried` in which a group might open the cell.
  constexpr BoxSet those_opening(const Multipole<Real>& pole, BoxSet tried) const {
    // A batch's boxes are loaded side by side, so a GPU's thread waits for memory once for all of them.
    constexpr int batch = 8;
    BoxSet opening = 0;
    for (int first = 0; first < count; first += batch) {
      if ((tried >> first & ((1U << batch) - 1)) == 0) continue;
      unsigned found = 0;
      for (int k = 0; k < batch; ++k) found |= static_cast<unsigned>(opens(first + k, pole)) << k;
      opening |= BoxSet{found} << first;
    }
    return opening & tried;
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

    constexpr void trace(Piece ends) {
      const Cell<Real>& root = cells[0];
      if (root.is_group) return add(0);
      for (int k = 1; k < root.count - 1; ++k) add(root.first + k);
      const int first_room = ends.is_cut_after ? largest_outline / 2 : largest_outline - 1;
      descend(root.first, true, ends.is_cut_before ? first_room : 0);
      descend(root.first + root.count - 1, false, ends.is_cut_after ? largest_outline : 0);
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

#pragma once

#include "kernels/nbody_tree/cells.hpp"

// What finding the locally essential trees does to one cell, on either device.

namespace scalelab::nbody {

inline constexpr int largest_outline = 256;

template <class Real>
struct Outline {
  int count;
  Box<Real> boxes[largest_outline];
};

/// A rank has one piece of the curve, so only the cells on the ways to its first and its last group are
/// shared with other ranks. Those are replaced by their children.
template <class Real>
struct TraceOutline {
  const Cell<Real>* cells;
  const Extent<Real>* extents;
  Outline<Real>* outline;

  constexpr void operator()(Index /*only*/) const {
    outline->count = 0;
    const Cell<Real>& root = cells[0];
    if (root.is_group) return add(0);
    for (int k = 1; k < root.count - 1; ++k) add(root.first + k);
    descend(root.first, true, largest_outline / 2);
    descend(root.first + root.count - 1, false, largest_outline);
  }

  constexpr void add(int cell) const { outline->boxes[outline->count++] = extents[cell].box; }

  constexpr void descend(int cell, bool to_first, int room) const {
    while (!cells[cell].is_group && outline->count + octants <= room) {
      const Range children{cells[cell].first, cells[cell].first + cells[cell].count};
      cell = static_cast<int>(to_first ? children.begin : children.end - 1);
      for (auto child = static_cast<int>(children.begin); child < children.end; ++child) {
        if (child != cell) add(child);
      }
    }
    add(cell);
  }
};

/// A cell has a mark for each peer: 1 if it is sent, plus 2^32 for each of its bodies that is. One exclusive
/// scan then numbers both; it may wrap, since only differences within a peer are used.
inline constexpr std::uint64_t body_mark = std::uint64_t{1} << 32;

constexpr TreeSize size_of_marks(std::uint64_t sum) {
  return {static_cast<Index>(sum % body_mark), static_cast<Index>(sum / body_mark)};
}

/// Which peer the k-th turn of a loop over peers and `cells` is for. Most turns find nothing to do, and a
/// CPU, which takes one peer at a time, would spend them on the division.
constexpr Index peer_of(Index k, Index cells) { return k < cells ? 0 : k / cells; }

/// Counts the bits below it, in pairs, nibbles and bytes. In a kernel, nvcc makes 64 of any std::countr_zero.
constexpr int lowest_bit(std::uint64_t word) {
  std::uint64_t below = (word - 1) & ~word;
  below -= below >> 1 & 0x5555555555555555;
  below = (below & 0x3333333333333333) + (below >> 2 & 0x3333333333333333);
  return static_cast<int>(((below + (below >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}
static_assert(lowest_bit(1) == 0 && lowest_bit(0x5000) == 12 && lowest_bit(std::uint64_t{1} << 63) == 63);

/// Marks the cells for each peer, from the root down. A group comes to a cell only by opening all above it,
/// so only the boxes that opened those are tried. Until its turn, a cell's mark is the set of them: bit b
/// stands for the boxes b, b + 64 and so on.
template <class Real>
struct MarkNeeded {
  const Cell<Real>* cells;
  const Levels* levels;
  const Box<Real>* boxes;
  const Range* outlines;
  Index peers;
  std::uint64_t* all_marks;

  template <class Team>
  constexpr void operator()(Team& team) const {
    for (int depth = 0; depth < levels->count; ++depth) {
      const Range level = (*levels)[depth];
      team.for_each(peers * level.size(), [&](Index k) {
        const Index peer = peer_of(k, level.size());
        mark(peer, level.begin + k - peer * level.size());
      });
    }
  }

  constexpr void mark(Index peer, Index index) const {
    std::uint64_t* marks = all_marks + peer * levels->cells();
    const std::uint64_t arriving = index == 0 && !outlines[peer].empty() ? ~std::uint64_t{0} : marks[index];
    if (arriving == 0) return;
    const Cell<Real>& cell = cells[index];
    const std::uint64_t opening = those_opening(cell.pole, outlines[peer], arriving);
    marks[index] = cell.is_leaf && opening != 0 ? 1 + cell.count * body_mark : 1;
    if (cell.is_leaf) return;
    for (int child = 0; child < cell.count; ++child) marks[cell.first + child] = opening;
  }

  constexpr std::uint64_t those_opening(const Multipole<Real>& pole, Range outline,
                                        std::uint64_t tried) const {
    // The peer may round its distances another way.
    const Real reach_squared = pole.reach_squared * static_cast<Real>(1.0001);
    std::uint64_t opening = 0;
    for (; tried != 0; tried &= tried - 1) {
      const int bit = lowest_bit(tried);
      for (Index box = outline.begin + bit; box < outline.end; box += 64)
        opening |= std::uint64_t{!(boxes[box].distance_squared(pole.centre) > reach_squared)} << bit;
    }
    return opening;
  }
};

struct MeasureExport {
  const std::uint64_t* marks_before;
  Index cell_count;
  TreeSize* sizes;

  constexpr void operator()(Index peer) const {
    sizes[peer] = size_of_marks(marks_before[(peer + 1) * cell_count] - marks_before[peer * cell_count]);
  }
};

/// Runs for each peer and each cell. A cell that the peer cannot open goes without children or bodies.
template <class Real>
struct CopyNeeded {
  const Cell<Real>* cells;
  Index cell_count;
  const PointMass<Real>* bodies;
  const std::uint64_t* marks_before;
  const TreeSize* starts;
  Cell<Real>* sent_cells;
  PointMass<Real>* sent_bodies;

  constexpr void operator()(Index k) const {
    const Index peer = peer_of(k, cell_count);
    const Index index = k - peer * cell_count;
    const std::uint64_t* sums = marks_before + peer * cell_count;
    const auto between = [&](Index begin, Index end) { return size_of_marks(sums[end] - sums[begin]); };
    const TreeSize mine = between(index, index + 1);
    if (mine.cells == 0) return;

    const TreeSize before = between(0, index);
    Cell<Real> cell = cells[index];
    for (Index i = 0; i < mine.bodies; ++i)
      sent_bodies[starts[peer].bodies + before.bodies + i] = bodies[cell.first + i];
    cell.count =
        static_cast<int>(cell.is_leaf ? mine.bodies : between(cell.first, cell.first + cell.count).cells);
    cell.first = static_cast<int>(cell.is_leaf ? before.bodies : between(0, cell.first).cells);
    sent_cells[starts[peer].cells + before.cells] = cell;
  }
};

}  // namespace scalelab::nbody

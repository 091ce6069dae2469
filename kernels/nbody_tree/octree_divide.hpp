#pragma once

#include "kernels/nbody_tree/cells.hpp"
#include "kernels/nbody_tree/partition_point.hpp"

// Dividing the bodies into cells, on either device. `Team` is described in tree_kernels.hpp.

namespace scalelab::nbody {

/// A cell's bodies in parts that follow each other. The parts that are not empty are its children.
template <int parts>
struct Children {
  /// Part p has the bodies from cuts[p] up to cuts[p + 1].
  int cuts[parts + 1];
  int count;

  static constexpr Children of_leaf(Range bodies) { return cut_at(bodies, bodies.end, 0); }

  /// Cuts at the first bit in which the keys differ, or else by index.
  static constexpr Children halves(const Key* keys, Range bodies) {
    const int bit = common_prefix(keys[bodies.begin], keys[bodies.end - 1]);
    if (bit == key_bits) return cut_at(bodies, bodies.begin + bodies.size() / 2, 2);
    return cut_at(bodies, partition_point(bodies, [&](Index i) { return keys[i].bits(bit, 1) == 0; }), 2);
  }

  /// Cuts at the first digit in which the keys differ. A half that fits a group stays whole, so groups are
  /// two thirds full, where plain octants would be one third.
  static constexpr Children octants_of(const Key* keys, Range bodies, int largest_group) {
    const int bit = common_prefix(keys[bodies.begin], keys[bodies.end - 1]);
    if (bit == key_bits) return halves(keys, bodies);
    const Children plain = cut_by_digit(keys, bodies, bit / 3 * 3);
    Children children = plain;
    for (int p = 1; p <= parts; ++p) {
      // Cut p halves the parts from p - half up to p + half.
      const int half = p & -p;
      if (p < parts && plain.cuts[p + half] - plain.cuts[p - half] <= largest_group)
        children.cuts[p] = children.cuts[p - 1];
      children.count += children.cuts[p] > children.cuts[p - 1] ? 1 : 0;
    }
    return children;
  }

 private:
  static constexpr Children cut_at(Range bodies, Index cut, int count) {
    Children children{{static_cast<int>(bodies.begin)}, count};
    for (int p = 1; p <= parts; ++p) children.cuts[p] = static_cast<int>(p < parts ? cut : bodies.end);
    return children;
  }

  /// The binary searches go in step, so that a GPU's thread waits for memory once for all of them.
  static constexpr Children cut_by_digit(const Key* keys, Range bodies, int first_bit) {
    Children found = cut_at(bodies, bodies.begin, 0);
    for (auto left = static_cast<int>(bodies.size()); left > 0; left /= 2) {
      const int step = (left + 1) / 2;
      int digits[parts] = {};
      for (int p = 1; p < parts; ++p) digits[p] = keys[found.cuts[p] + step - 1].bits(first_bit, 3);
      for (int p = 1; p < parts; ++p) found.cuts[p] += digits[p] < p ? step : 0;
    }
    return found;
  }
};

/// Makes and links the cells, level by level. It stops at a level that does not fit in `room` cells, and
/// `levels` then counts more than that.
template <class Real, TreeShape shape>
struct DivideCells {
  const Key* keys;
  Index bodies;
  Index bodies_of_all_ranks;
  Cell<Real>* cells;
  Extent<Real>* extents;
  Index room;
  Levels* levels;

  template <class Team>
  constexpr void operator()(Team& team) const {
    Range level{0, 1};
    for (int depth = 0; !level.empty(); ++depth) {
      team.once([&] { note(depth, level); });
      if (level.end > room) return;
      const auto find = [&](Index k) { return children_of(bodies_of(level.begin + k)); };
      const auto put = [&](Index k, const Children<parts>& children, Index before) {
        link(level.begin + k, children, level.end + before);
      };
      level = {level.end, level.end + team.expand(level.size(), find, put)};
    }
  }

 private:
  static constexpr int parts = shape.most_children();

  constexpr Children<parts> children_of(Range own) const {
    if (own.size() <= shape.largest_leaf) return Children<parts>::of_leaf(own);
    if constexpr (parts == octants) {
      const auto largest_halved =
          static_cast<Index>(shape.largest_halved_share * static_cast<double>(bodies_of_all_ranks));
      if (own.size() > shape.largest_group && own.size() > largest_halved)
        return Children<parts>::octants_of(keys, own, shape.largest_group);
    }
    return Children<parts>::halves(keys, own);
  }

  constexpr Range bodies_of(Index cell) const { return cell == 0 ? Range{0, bodies} : extents[cell].bodies; }

  constexpr void note(int depth, Range level) const {
    levels->count = depth + 1;
    levels->starts[depth] = static_cast<int>(level.begin);
    levels->starts[depth + 1] = static_cast<int>(level.end);
  }

  constexpr void link(Index index, const Children<parts>& children, Index first_child) const {
    const Range own{children.cuts[0], children.cuts[parts]};
    const bool is_above_groups = own.size() > shape.largest_group;
    Cell<Real>& cell = cells[index];
    if (index == 0) {
      extents[0].bodies = own;
      cell.is_group = !is_above_groups;
    }
    cell.is_leaf = children.count == 0;
    cell.first = static_cast<int>(children.count == 0 ? own.begin : first_child);
    cell.count = children.count == 0 ? static_cast<int>(own.size()) : children.count;
    if (children.count == 0 || first_child + children.count > room) return;

    Index child = first_child;
    for (int p = 0; p < parts; ++p) {
      const Range part{children.cuts[p], children.cuts[p + 1]};
      if (part.empty()) continue;
      extents[child].bodies = part;
      cells[child++].is_group = is_above_groups && part.size() <= shape.largest_group;
    }
  }
};

}  // namespace scalelab::nbody

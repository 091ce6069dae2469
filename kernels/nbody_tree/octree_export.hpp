#pragma once

#include "kernels/nbody_tree/mailbox.hpp"
#include "kernels/nbody_tree/octree.hpp"
#include "kernels/nbody_tree/tree_layout.hpp"

// Finding the locally essential trees, on either device. One descent serves all peers, level by level, and
// comes only to the cells that it sends. So it costs as much as is sent, however many peers there are.
// `Loops` and `Team` are described in tree_kernels.hpp.

namespace scalelab::nbody {

/// A cell that goes to a peer. A level's visits are in the order of their peers.
struct Visit {
  /// A group comes to a cell only by opening all above it, so only the boxes that opened those are tried.
  BoxSet boxes;
  int cell;
  int peer;
  int depth;
  bool is_opened;
  /// The visit of its first child, or how many bodies all visits before it send.
  Index first;
};

/// A count of visits and of their bodies for each level and each peer, and one more after the last peer.
struct RunTable {
  TreeSize* entries;
  Index peers;

  constexpr TreeSize& at(int depth, Index peer) const { return entries[depth * (peers + 1) + peer]; }
};

/// The children or the bodies that go with a visited cell, and the boxes that opened it.
struct VisitedParts {
  BoxSet boxes;
  int first;
  TreeSize count;
};

template <class Real>
struct VisitNeeded {
  const Cell<Real>* cells;
  const Outline<Real>* outlines;
  Index peers;
  Visit* visits;
  Index room;
  /// What comes before a peer's visits of a level.
  RunTable runs;
  /// What turns the number of such a visit, or of one of its bodies, into its number in the peer's tree.
  RunTable shifts;
  TreeSize* sizes;
  /// More than `room` if the visits did not fit, and there are then no sizes.
  Index* visit_count;

  template <class Team>
  constexpr void operator()(Team& team) const {
    team.for_each(peers, [&](Index peer) { visits[peer] = Visit{all_boxes, 0, static_cast<int>(peer)}; });
    Range level{0, peers};
    Index bodies = 0;
    int depth = 0;
    for (; !level.empty() && level.end <= room; ++depth) {
      const auto find = [&](Index k) { return parts_of(visits[level.begin + k]); };
      const auto put = [&](Index k, const VisitedParts& parts, TreeSize before) {
        note_runs(level, level.begin + k, bodies + before.bodies, parts.count.bodies);
        open(visits[level.begin + k], parts, TreeSize{level.end, bodies} + before);
      };
      const TreeSize found = team.expand(level.size(), find, put);
      level = {level.end, level.end + found.cells};
      bodies += found.bodies;
    }
    team.once([&] { *visit_count = level.end; });
    if (level.end <= room) team.for_each(peers, [&](Index peer) { measure(peer, depth); });
  }

 private:
  constexpr VisitedParts parts_of(const Visit& visit) const {
    const Cell<Real> cell = cells[visit.cell];
    const BoxSet opening = outlines[visit.peer].those_opening(cell.pole, visit.boxes);
    const int count = opening != 0 ? cell.count : 0;
    return {opening, cell.first, {cell.is_leaf ? 0 : count, cell.is_leaf ? count : 0}};
  }

  constexpr void open(Visit& visit, const VisitedParts& parts, TreeSize first) const {
    const int peer = visit.peer;
    const int depth = visit.depth;
    visit.is_opened = parts.boxes != 0;
    visit.first = parts.count.cells > 0 ? first.cells : first.bodies;
    if (first.cells + parts.count.cells > room) return;
    for (int child = 0; child < parts.count.cells; ++child)
      visits[first.cells + child] = Visit{parts.boxes, parts.first + child, peer, depth + 1};
  }

  /// A peer without visits in a level has an empty run where the next one's begins.
  constexpr void note_runs(Range level, Index k, Index bodies_before, Index bodies) const {
    const int peer = visits[k].peer;
    const int depth = visits[k].depth;
    for (int begun = k == level.begin ? 0 : visits[k - 1].peer + 1; begun <= peer; ++begun)
      runs.at(depth, begun) = {k, bodies_before};
    if (k + 1 < level.end) return;
    for (int after = peer + 1; after <= peers; ++after)
      runs.at(depth, after) = {k + 1, bodies_before + bodies};
  }

  constexpr void measure(Index peer, int levels) const {
    TreeSize size;
    for (int depth = 0; depth < levels; ++depth) {
      const TreeSize begin = runs.at(depth, peer);
      const TreeSize end = runs.at(depth, peer + 1);
      shifts.at(depth, peer) = size - begin;
      size = size + (end - begin);
    }
    sizes[peer] = size;
  }
};

/// Runs for each visit. A cell that the peer cannot open goes as a leaf without bodies.
template <class Real>
struct CopyVisited {
  TreeArrays<Real> tree;
  const Visit* visits;
  RunTable shifts;
  const TreeSize* starts;
  Cell<Real>* sent_cells;
  PointMass<Real>* sent_bodies;

  constexpr void operator()(Index k) const {
    const Visit visit = visits[k];
    const TreeSize start = starts[visit.peer];
    const TreeSize shift = shifts.at(visit.depth, visit.peer);
    Cell<Real> cell = tree.cells[visit.cell];
    if (!visit.is_opened) {
      cell = {cell.pole, 0, 0, true};
    } else if (cell.is_leaf) {
      const Index first = visit.first + shift.bodies;
      for (int i = 0; i < cell.count; ++i)
        sent_bodies[start.bodies + first + i] = tree.bodies[cell.first + i];
      cell.first = static_cast<int>(first);
    } else {
      cell.first = static_cast<int>(visit.first + shifts.at(visit.depth + 1, visit.peer).cells);
    }
    sent_cells[start.cells + k + shift.cells] = cell;
  }
};

template <class Real, class Loops>
class Exporter {
 public:
  explicit Exporter(Device& device) : device_(device), loops_(device) {}

  /// As `Octree::export_to`.
  Exports export_to(TreeArrays<Real> tree, int levels, std::span<const Outline<Real>* const> outlines) {
    std::vector<Outline<Real>> of_peers;
    for (const Outline<Real>* outline : outlines) {
      if (outline != nullptr) of_peers.push_back(*outline);
    }
    const Index visits = of_peers.empty() ? 0 : visit_needed(tree, levels, of_peers);

    std::vector<TreeSize> sizes(outlines.size());
    std::vector<TreeSize> starts;
    TreeLayout<Real> layout;
    const std::span<const TreeSize> found = sizes_.collect();
    for (Index rank = 0; rank < std::ssize(outlines); ++rank) {
      if (outlines[rank] == nullptr) continue;
      sizes[rank] = found[starts.size()];
      starts.push_back(layout.append(sizes[rank]));
    }
    const View<std::byte> sent = sent_.resize(layout.bytes());
    loops_.for_each(visits, CopyVisited<Real>{tree,
                                              visits_.view().address(),
                                              {shifts_.view().address(), std::ssize(starts)},
                                              starts_.post(loops_, starts),
                                              TreeLayout<Real>::cells_in(sent),
                                              TreeLayout<Real>::bodies_in(sent)});
    return {{sent, TreeLayout<Real>::lengths_of(sizes)}, sizes};
  }

 private:
  /// Returns the number of visits.
  Index visit_needed(TreeArrays<Real> tree, int levels, std::span<const Outline<Real>> outlines) {
    const Index peers = std::ssize(outlines);
    const Outline<Real>* const posted = outlines_.post(loops_, outlines);
    const RunTable runs{runs_.resize(levels * (peers + 1)).address(), peers};
    const RunTable shifts{shifts_.resize(runs_.size()).address(), peers};
    // The room is kept, so only the warm-up descends a second time.
    for (Index room = std::max(visits_.size(), peers);;) {
      loops_.run_team(std::min(room, loops_.width_beside_walk()),
                      VisitNeeded<Real>{tree.cells, posted, peers, visits_.resize(room).address(), room, runs,
                                        shifts, sizes_.room_for(peers), visit_count_.room_for(1)});
      const Index visits = visit_count_.collect().front();
      if (visits <= room) return visits;
      room = visits + visits / 4;
    }
  }

  Device& device_;
  Loops loops_;
  PostedTable<Outline<Real>> outlines_{device_};
  GrowingBuffer<Visit> visits_{device_};
  GrowingBuffer<TreeSize> runs_{device_};
  GrowingBuffer<TreeSize> shifts_{device_};
  Mailbox<TreeSize> sizes_{device_};
  Mailbox<Index> visit_count_{device_};
  PostedTable<TreeSize> starts_{device_};
  GrowingBuffer<std::byte> sent_{device_};
};

}  // namespace scalelab::nbody

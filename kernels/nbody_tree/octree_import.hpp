#pragma once

#include "kernels/nbody_tree/mailbox.hpp"
#include "kernels/nbody_tree/octree.hpp"
#include "kernels/nbody_tree/partition_point.hpp"
#include "kernels/nbody_tree/tree_layout.hpp"

// Making one tree of the top tree and the parts that other ranks send, on either device. `Loops` is described
// in tree_kernels.hpp.

namespace scalelab::nbody {

/// A tree that has arrived.
struct Scion {
  /// The cells of the scions before it.
  Index cells_before;
  TreeSize start;
  /// The leaf of the top tree that its root replaces.
  Index leaf;
};

/// Runs for each cell that has arrived, whose link counts from the start of its own tree.
template <class Real>
struct GraftCell {
  const Scion* scions;
  Index scion_count;
  Cell<Real>* cells;

  constexpr void operator()(Index k) const {
    const Index after =
        partition_point({1, scion_count}, [&](Index i) { return scions[i].cells_before <= k; });
    const Scion& scion = scions[after - 1];
    Cell<Real>& cell = cells[scion.start.cells + k - scion.cells_before];
    cell.first += static_cast<int>(cell.is_leaf ? scion.start.bodies : scion.start.cells);
    if (k == scion.cells_before) cells[scion.leaf] = cell;
  }
};

template <class Real>
struct CopyCell {
  const Cell<Real>* from;
  Cell<Real>* to;

  constexpr void operator()(Index k) const { to[k] = from[k]; }
};

/// The leaf of the rank itself stays empty. Its groups always open that leaf, and so meet nothing twice.
template <class Real, class Loops>
class Importer {
 public:
  explicit Importer(Device& device) : device_(device), loops_(device) {}

  /// As those of `Octree`.
  TreeMessages<std::byte> make_room(const TopTree<Real>& top, std::span<const TreeSize> arriving) {
    TreeLayout<Real> layout;
    layout.append({std::ssize(top.cells()), 0});
    const Index top_bytes = layout.bytes();
    top_.assign(top.cells().begin(), top.cells().end());
    scions_.clear();
    arriving_cells_ = 0;
    for (int rank = 0; rank < std::ssize(arriving); ++rank) {
      if (arriving[rank].cells == 0) continue;
      scions_.push_back({arriving_cells_, layout.append(arriving[rank]), top.leaf_of(rank)});
      arriving_cells_ += arriving[rank].cells;
    }
    if (!std::in_range<int>(layout.bytes() / bytes_of<PointMass<Real>>))
      throw std::overflow_error(
          "a rank needs more of the others' trees than it can link; use a larger theta");
    const View<std::byte> bytes = bytes_.resize(layout.bytes());
    tree_ = {TreeLayout<Real>::cells_in(bytes), TreeLayout<Real>::bodies_in(bytes)};
    return {bytes.slice({top_bytes, layout.bytes()}), TreeLayout<Real>::lengths_of(arriving)};
  }

  void graft() {
    Cell<Real>* const cells = TreeLayout<Real>::cells_in(bytes_.view());
    loops_.for_each(std::ssize(top_), CopyCell<Real>{posted_top_.post(top_), cells});
    loops_.for_each(arriving_cells_,
                    GraftCell<Real>{posted_scions_.post(loops_, scions_), std::ssize(scions_), cells});
  }

  TreeArrays<Real> tree() const { return tree_; }

 private:
  Device& device_;
  Loops loops_;
  std::vector<Cell<Real>> top_;
  std::vector<Scion> scions_;
  Index arriving_cells_ = 0;
  Mailbox<Cell<Real>> posted_top_{device_};
  PostedTable<Scion> posted_scions_{device_};
  GrowingBuffer<std::byte> bytes_{device_};
  TreeArrays<Real> tree_;
};

}  // namespace scalelab::nbody

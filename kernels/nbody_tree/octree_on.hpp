#pragma once

#include "core/growing_buffer.hpp"
#include "kernels/nbody_tree/octree.hpp"
#include "kernels/nbody_tree/octree_divide.hpp"
#include "kernels/nbody_tree/octree_export.hpp"
#include "kernels/nbody_tree/octree_import.hpp"
#include "kernels/nbody_tree/octree_moments.hpp"

// Octree for either device. `Loops` and `Walker` are described in tree_kernels.hpp.

namespace scalelab::nbody {

template <class Real, class Loops, class Walker>
class OctreeOn final : public Octree<Real> {
 public:
  OctreeOn(Device& device, Opening opening, double softening, Walker walker)
      : device_(device),
        loops_(device),
        walker_(std::move(walker)),
        opening_(opening),
        softening_(softening) {
    fill_zero(device_, levels_.resize(1));
  }

  void divide(View<const Key> keys, Piece piece) override {
    keys_ = keys;
    piece_ = piece;
    if (keys.empty()) return;
    const double usual = shape.cells_per_body * static_cast<double>(keys.size());
    room_ = std::max(room_, static_cast<Index>(usual * GrowingBuffer<Cell<Real>>::headroom) + 1);
    try_to_divide();
  }

  Summary<Real> weigh(View<const PointMass<Real>> bodies) override {
    bodies_ = bodies;
    TreeReport<Real> report = keys_.empty() ? TreeReport<Real>{} : try_to_weigh();
    // The room is kept, so only the warm-up divides a second time.
    while (report.cells > room_) {
      room_ = std::max(report.cells, room_ + room_ / 4);
      try_to_divide();
      report = try_to_weigh();
    }
    level_count_ = report.levels;
    cells_.resize(report.cells);
    extents_.resize(report.cells);
    if (report.cells > 0) walker_.take_tree(std::as_const(cells_).view(), extents_.view().address());
    return report.summary;
  }

  Exports export_to(std::span<const Outline<Real>* const> outlines) override {
    return exporter_.export_to(tree_of(Sources::own), level_count_, outlines);
  }

  TreeMessages<std::byte> make_room(const TopTree<Real>& top, std::span<const TreeSize> arriving) override {
    return importer_.make_room(top, arriving);
  }

  void graft() override { importer_.graft(); }

  Index cell_count() const override { return cells_.size(); }

  HostTree<Real> on_host() override {
    const auto count = static_cast<std::size_t>(cells_.size());
    if (device_.shares_host_memory())
      return {{cells_.view().address(), count}, {extents_.view().address(), count}};
    host_cells_ = download(device_, cells_.view());
    host_extents_ = download(device_, extents_.view());
    return {host_cells_, host_extents_};
  }

  void head_start(View<Acceleration> accelerations, View<Interactions> interactions) override {
    if (cells_.size() > 0) walker_.head_start(walk_for_forces(Sources::own, accelerations, interactions));
  }

  void add_forces(Sources sources, View<Acceleration> accelerations,
                  View<Interactions> interactions) override {
    run(walk_for_forces(sources, accelerations, interactions));
  }

  void add_potentials(Sources sources, View<double> potentials) override {
    Walk<Real> walk = walk_through(sources);
    walk.potentials = potentials.address();
    run(walk);
  }

  std::string name() const override { return walker_.name(); }

 private:
  static constexpr TreeShape shape = Walker::shape;

  void try_to_divide() {
    loops_.run_team(
        room_, DivideCells<Real, shape>{keys_.address(), narrow<int>(keys_.size()),
                                        piece_.bodies_of_all_ranks, cells_.resize(room_).address(),
                                        extents_.resize(room_).address(), room_, levels_.view().address()});
  }

  /// Only here does the host wait, and learn whether the cells fitted in `room_`.
  TreeReport<Real> try_to_weigh() {
    const CellMoments<Real> tree{bodies_.address(), cells_.view().address(), extents_.view().address()};
    const Levels* const levels = levels_.view().address();
    loops_.run_team(room_ * Loops::Lanes::count,
                    WeighCells<Real, shape>{tree, levels, room_, piece_, opening_});
    loops_.for_each(largest_outline,
                    ReportTree<Real>{tree.cells, tree.extents, levels, room_, piece_, report_.room_for(1)});
    return report_.collect().front();
  }

  TreeArrays<Real> tree_of(Sources sources) const {
    if (sources == Sources::imported) return importer_.tree();
    return {cells_.view().address(), bodies_.address()};
  }

  Walk<Real> walk_through(Sources sources) const {
    const TreeArrays<Real> tree = tree_of(sources);
    return {cells_.view().address(),
            extents_.view().address(),
            bodies_.address(),
            tree.cells,
            tree.bodies,
            static_cast<Real>(softening_ * softening_)};
  }

  Walk<Real> walk_for_forces(Sources sources, View<Acceleration> accelerations,
                             View<Interactions> interactions) const {
    Walk<Real> walk = walk_through(sources);
    walk.accelerations = accelerations.address();
    walk.interactions = interactions.address();
    return walk;
  }

  void run(const Walk<Real>& walk) {
    if (cells_.size() > 0 && walk.cells != nullptr) walker_(walk);
  }

  Device& device_;
  Loops loops_;
  Walker walker_;
  Opening opening_;
  double softening_;

  View<const Key> keys_;
  Piece piece_{};
  View<const PointMass<Real>> bodies_;
  Index room_ = 0;
  int level_count_ = 0;
  GrowingBuffer<Levels> levels_{device_};
  GrowingBuffer<Cell<Real>> cells_{device_};
  GrowingBuffer<Extent<Real>> extents_{device_};
  Mailbox<TreeReport<Real>> report_{device_};
  std::vector<Cell<Real>> host_cells_;
  std::vector<Extent<Real>> host_extents_;

  Exporter<Real, Loops> exporter_{device_};
  Importer<Real, Loops> importer_{device_};
};

}  // namespace scalelab::nbody

#pragma once

#include <array>

#include "core/growing_buffer.hpp"
#include "kernels/nbody_tree/octree.hpp"
#include "kernels/nbody_tree/octree_divide.hpp"
#include "kernels/nbody_tree/octree_export.hpp"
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
    own_start_.assign(std::array{TreeSize{}});
    fill_zero(device_, device_levels_.resize(1));
  }

  void divide(View<const Place> places) override {
    levels_ = {};
    if (!places.empty()) {
      const double usual = shape.cells_per_body * static_cast<double>(places.size());
      room_ = std::max(room_, static_cast<Index>(usual * GrowingBuffer<Cell<Real>>::headroom) + 1);
      // The room is kept, so only the warm-up divides a second time.
      while (!try_to_divide(places)) room_ = std::max(levels_.cells(), room_ + room_ / 4);
    }
    cells_.resize(levels_.cells());
    extents_.resize(levels_.cells());
  }

  void weigh(View<const PointMass<Real>> bodies) override {
    bodies_ = bodies;
    if (is_empty()) return;
    loops_.run_team(
        cells_.size() * Loops::Lanes::count,
        WeighCells<Real, shape>{bodies.address(), cells_.view().address(), extents_.view().address(),
                                device_levels_.view().address(), opening_});
  }

  std::vector<Box<Real>> outline() override {
    if (is_empty()) return {};
    loops_.for_each(1, TraceOutline<Real>{cells_.view().address(), extents_.view().address(),
                                          outline_.resize(1).address()});
    const Outline<Real> traced = outline_.fetch(0);
    return {traced.boxes, traced.boxes + traced.count};
  }

  Exports<Real> export_to(const std::vector<std::vector<Box<Real>>>& outlines) override {
    const Index peers = std::ssize(outlines);
    if (is_empty()) return {{}, {}, std::vector<TreeSize>(peers)};
    upload_outlines(outlines);
    sent_cells_.resize(0);
    sent_bodies_.resize(0);
    std::vector<TreeSize> sizes;
    for (Index first = 0; first < peers; first += shape.peers_at_once) {
      const std::vector<TreeSize> marked = mark_needed({first, std::min(peers, first + shape.peers_at_once)});
      copy_needed(marked);
      sizes.insert(sizes.end(), marked.begin(), marked.end());
    }
    return {sent_cells_.view(), sent_bodies_.view(), sizes};
  }

  Forest<Real> own() const override {
    return {cells_.view(), bodies_, own_start_.view().first(is_empty() ? 0 : 1)};
  }

  HostTree<Real> on_host() override {
    const auto count = static_cast<std::size_t>(cells_.size());
    if (device_.shares_host_memory())
      return {{cells_.view().address(), count}, {extents_.view().address(), count}};
    host_cells_ = download(device_, cells_.view());
    host_extents_ = download(device_, extents_.view());
    return {host_cells_, host_extents_};
  }

  void add_forces(Forest<Real> sources, View<Acceleration> accelerations,
                  View<Interactions> interactions) override {
    Walk<Real> walk = walk_through(sources);
    walk.accelerations = accelerations.address();
    walk.interactions = interactions.address();
    run(walk);
  }

  void add_potentials(Forest<Real> sources, View<double> potentials) override {
    Walk<Real> walk = walk_through(sources);
    walk.potentials = potentials.address();
    run(walk);
  }

  std::string name() const override { return walker_.name(); }

 private:
  static constexpr TreeShape shape = Walker::shape;

  bool is_empty() const { return levels_.count == 0; }

  /// Returns whether the cells fitted in `room_`. The host waits for the device once, at the end.
  bool try_to_divide(View<const Place> places) {
    loops_.run_team(room_, DivideCells<Real, shape>{
                               places.address(), narrow<int>(places.size()), cells_.resize(room_).address(),
                               extents_.resize(room_).address(), room_, device_levels_.view().address()});
    levels_ = device_levels_.fetch(0);
    return levels_.cells() <= room_;
  }

  void upload_outlines(const std::vector<std::vector<Box<Real>>>& outlines) {
    std::vector<Box<Real>> boxes;
    std::vector<Range> ranges;
    for (const auto& outline : outlines) {
      ranges.push_back({std::ssize(boxes), std::ssize(boxes) + std::ssize(outline)});
      boxes.insert(boxes.end(), outline.begin(), outline.end());
    }
    peer_boxes_.assign(boxes);
    peer_outlines_.assign(ranges);
  }

  std::vector<TreeSize> mark_needed(Range peers) {
    const View<std::uint64_t> marks = marks_.resize(peers.size() * cells_.size() + 1);
    fill_zero(device_, marks);
    loops_.run_team(marks.size(), MarkNeeded<Real>{cells_.view().address(), device_levels_.view().address(),
                                                   peer_boxes_.view().address(),
                                                   peer_outlines_.view().slice(peers).address(), peers.size(),
                                                   marks.address()});
    loops_.exclusive_scan(marks);
    const View<TreeSize> sizes = peer_trees_.resize(peers.size());
    loops_.for_each(peers.size(), MeasureExport{marks.address(), cells_.size(), sizes.address()});
    return download(device_, sizes);
  }

  void copy_needed(const std::vector<TreeSize>& sizes) {
    std::vector<TreeSize> starts;
    TreeSize total;
    for (const TreeSize size : sizes) {
      starts.push_back(total);
      total = {total.cells + size.cells, total.bodies + size.bodies};
    }
    loops_.for_each(
        std::ssize(sizes) * cells_.size(),
        CopyNeeded<Real>{cells_.view().address(), cells_.size(), bodies_.address(), marks_.view().address(),
                         peer_trees_.assign(starts).address(), sent_cells_.append(total.cells).address(),
                         sent_bodies_.append(total.bodies).address()});
  }

  Walk<Real> walk_through(Forest<Real> sources) const {
    return {cells_.view().address(),  extents_.view().address(),
            bodies_.address(),        sources.cells.address(),
            sources.bodies.address(), sources.starts.address(),
            sources.starts.size(),    static_cast<Real>(softening_ * softening_)};
  }

  void run(const Walk<Real>& walk) {
    if (cells_.size() > 0 && walk.trees > 0) walker_(walk, cells_.size());
  }

  Device& device_;
  Loops loops_;
  Walker walker_;
  Opening opening_;
  double softening_;

  Index room_ = 0;
  Levels levels_{};
  GrowingBuffer<Levels> device_levels_{device_};
  View<const PointMass<Real>> bodies_;
  GrowingBuffer<Cell<Real>> cells_{device_};
  GrowingBuffer<Extent<Real>> extents_{device_};
  GrowingBuffer<TreeSize> own_start_{device_};
  std::vector<Cell<Real>> host_cells_;
  std::vector<Extent<Real>> host_extents_;

  GrowingBuffer<Outline<Real>> outline_{device_};
  GrowingBuffer<Box<Real>> peer_boxes_{device_};
  GrowingBuffer<Range> peer_outlines_{device_};
  GrowingBuffer<std::uint64_t> marks_{device_};
  GrowingBuffer<TreeSize> peer_trees_{device_};
  GrowingBuffer<Cell<Real>> sent_cells_{device_};
  GrowingBuffer<PointMass<Real>> sent_bodies_{device_};
};

}  // namespace scalelab::nbody

#include <gmock/gmock.h>

#include <random>

#include "backends/host_device.hpp"
#include "decomposition/partition.hpp"
#include "kernels/nbody_tree/octree_on.hpp"
#include "tests/kernels/serial_loops.hpp"

// Many ranks' trees of both devices' shapes, exchanged on the host.

namespace scalelab::nbody::octree_exchange_test {
namespace {

constexpr double theta = 0.5;

/// Sums the mass that each body meets, in place of its acceleration.
template <TreeShape its_shape>
struct MassWalker {
  static constexpr TreeShape shape = its_shape;

  Index cell_count = 0;

  void take_tree(View<const Cell<double>> cells, const Extent<double>* /*extents*/) {
    cell_count = cells.size();
  }

  static void head_start(const Walk<double>& /*walk*/) {}

  void operator()(const Walk<double>& walk) const {
    for (Index group = 0; group < cell_count; ++group) {
      if (!walk.own_cells[group].is_group) continue;
      const Extent<double>& extent = walk.own_extents[group];
      Interactions terms = 0;
      const double mass = mass_met(walk, extent.box, walk.cells[0], terms);
      for (Index body = extent.bodies.begin; body < extent.bodies.end; ++body)
        walk.add_to(body, {mass, 0, 0}, terms, AddPlainly{});
    }
  }

  static double mass_met(const Walk<double>& walk, const Box<double>& group, const Cell<double>& cell,
                         Interactions& terms) {
    const bool is_far = cell.is_far_from(group);
    terms += is_far ? 1 : cell.is_leaf ? cell.count : 0;
    if (is_far) return cell.pole.mass;
    double mass = 0;
    for (int part = cell.first; part < cell.first + cell.count; ++part)
      mass += cell.is_leaf ? walk.bodies[part].mass : mass_met(walk, group, walk.cells[part], terms);
    return mass;
  }

  static std::string name() { return "mass"; }
};

template <class T>
View<T> view_of(std::vector<T>& values) {
  return {values.data(), std::ssize(values)};
}

/// Bodies of unit mass, cut into equal pieces of the curve and taken through one exchange.
template <TreeShape shape>
class Ranks {
 public:
  Ranks(const std::vector<Vector3<double>>& positions, int count) : pieces_(std::ssize(positions), count) {
    sort(positions);
    std::vector<Summary<double>> summaries;
    for (int rank = 0; rank < count; ++rank) {
      trees_.push_back(std::make_unique<OctreeOn<double, SerialLoops, MassWalker<shape>>>(
          device_, Opening{theta, HUGE_VAL}, 0, MassWalker<shape>{}));
      const Range mine = pieces_.range(rank);
      trees_[rank]->divide(view_of(keys_).slice(mine), {std::ssize(keys_), rank > 0, rank < count - 1});
      summaries.push_back(trees_[rank]->weigh(view_of(bodies_).slice(mine)));
    }
    const TopTree<double> top(summaries, theta);
    for (int rank = 0; rank < count; ++rank)
      exports_.push_back(trees_[rank]->export_to(top.outlines_reaching(rank, summaries)));
    for (int rank = 0; rank < count; ++rank) deliver_and_walk(top, rank);
  }

  /// The mass that each body meets, itself included.
  std::vector<double> masses_met() const {
    std::vector<double> masses;
    for (const Acceleration& sum : sums_) masses.push_back(sum.x);
    return masses;
  }
  Interactions most_terms() const { return std::ranges::max(terms_); }
  Index most_receivers() const {
    Index most = 0;
    for (const Exports& sent : exports_)
      most = std::max(most, std::ranges::count_if(sent.sizes, [](TreeSize size) { return size.cells > 0; }));
    return most;
  }

 private:
  void sort(const std::vector<Vector3<double>>& positions) {
    Box<double> bounds;
    for (const Vector3<double> position : positions) bounds.add({position, position});
    const Cube cube = cube_around(bounds);
    const std::vector<std::uint16_t> table = hilbert_table();
    const auto key_of = [&](const PointMass<double>& body) {
      return hilbert_key(table.data(), cube, body.position);
    };
    for (const Vector3<double> position : positions) bodies_.push_back({position, 1});
    std::ranges::sort(bodies_, std::less(), key_of);
    std::ranges::transform(bodies_, std::back_inserter(keys_), key_of);
    sums_.resize(bodies_.size());
    terms_.resize(bodies_.size());
  }

  void deliver_and_walk(const TopTree<double>& top, int rank) {
    std::vector<TreeSize> arriving;
    for (const Exports& sent : exports_) arriving.push_back(sent.sizes[rank]);
    std::byte* next = trees_[rank]->make_room(top, arriving).bytes.address();
    for (const Exports& sent : exports_) {
      const std::vector<Index>& lengths = sent.messages.lengths;
      const Index offset = std::reduce(lengths.begin(), lengths.begin() + rank);
      next = std::copy_n(sent.messages.bytes.address() + offset, lengths[rank], next);
    }
    trees_[rank]->graft();
    const Range mine = pieces_.range(rank);
    for (const Sources sources : {Sources::own, Sources::imported})
      trees_[rank]->add_forces(sources, view_of(sums_).slice(mine), view_of(terms_).slice(mine));
  }

  HostDevice device_;
  BlockPartition pieces_;
  std::vector<PointMass<double>> bodies_;
  std::vector<Key> keys_;
  std::vector<std::unique_ptr<Octree<double>>> trees_;
  std::vector<Exports> exports_;
  std::vector<Acceleration> sums_;
  std::vector<Interactions> terms_;
};

/// Its core is denser than its edge by many orders, so the ways to the cuts are long.
std::vector<Vector3<double>> cusp(Index count) {
  std::mt19937_64 random(count);
  std::normal_distribution<double> normal;
  std::vector<Vector3<double>> positions(count);
  for (Vector3<double>& position : positions)
    position = std::exp(3 * normal(random)) * Vector3<double>{normal(random), normal(random), normal(random)};
  return positions;
}

std::vector<Vector3<double>> row(Index count) {
  std::vector<Vector3<double>> positions;
  for (Index i = 0; i < count; ++i) positions.push_back({static_cast<double>(i), 0, 0});
  return positions;
}

TEST(OctreeExchange, EachBodyMeetsAllMassOnce) {
  for (const auto& [bodies, ranks] : {std::pair{3, 7}, {20000, 2}, {20000, 13}, {20000, 100}}) {
    SCOPED_TRACE(std::to_string(bodies) + " bodies on " + std::to_string(ranks));
    EXPECT_THAT(Ranks<cpu_tree>(cusp(bodies), ranks).masses_met(), testing::Each(bodies));
    EXPECT_THAT(Ranks<gpu_tree>(cusp(bodies), ranks).masses_met(), testing::Each(bodies));
  }
}

TEST(OctreeExchange, FarRanksActTogetherAndGetNothing) {
  constexpr Index share = 40;
  const Ranks<cpu_tree> few(row(32 * share), 32);
  const Ranks<cpu_tree> many(row(512 * share), 512);
  EXPECT_THAT(many.masses_met(), testing::Each(512 * share));
  EXPECT_LE(many.most_receivers(), 2 * few.most_receivers());
  EXPECT_LT(many.most_terms(), few.most_terms() + (512 - 32) / 4);
}

}  // namespace
}  // namespace scalelab::nbody::octree_exchange_test

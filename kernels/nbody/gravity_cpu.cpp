#include <omp.h>

#include <cmath>
#include <exception>
#include <mutex>

#include "kernels/nbody/gravity.hpp"
#include "kernels/nbody/gravity_tile.hpp"

namespace scalelab::nbody {
namespace {

/// Cuts Pairs into square tiles, numbered row by row.
template <class Real>
class Tiling {
 public:
  /// With few bodies the tiles shrink, until each thread has enough of them to end with the others.
  Tiling(Pairs<Real> pairs, Index threads) : pairs_(pairs) {
    while (threads > 1 && side_ > smallest_side && count() < tiles_per_thread * threads) side_ /= 2;
  }

  Index count() const { return first_in_row(ceil_div(pairs_.rows.size(), side_)); }

  struct Tile {
    Pairs<Real> pairs;
    Index first_row;
    Index first_column;
  };

  Tile operator[](Index index) const {
    const Index row = row_of(index);
    const Index column = index - first_in_row(row);
    return {{part(pairs_.rows, row), part(pairs_.columns, column), pairs_.triangle && row == column},
            row * side_,
            column * side_};
  }

  Index side() const { return side_; }

 private:
  static constexpr Index smallest_side = 128;
  static constexpr Index tiles_per_thread = 16;

  Index first_in_row(Index row) const {
    return pairs_.triangle ? row * (row + 1) / 2 : row * ceil_div(pairs_.columns.size(), side_);
  }
  Index row_of(Index index) const {
    if (!pairs_.triangle) return index / first_in_row(1);
    const auto row = static_cast<Index>(std::sqrt(2 * static_cast<double>(index)));
    return first_in_row(row) > index ? row - 1 : row;
  }
  View<const PointMass<Real>> part(View<const PointMass<Real>> bodies, Index index) const {
    return bodies.slice(intersect({index * side_, (index + 1) * side_}, {0, bodies.size()}));
  }

  Pairs<Real> pairs_;
  Index side_ = largest_tile;
};

template <class Real>
class CpuGravity final : public Gravity<Real> {
 public:
  CpuGravity(double softening, std::function<void()> between_tiles)
      : softening_squared_(softening * softening), between_tiles_(std::move(between_tiles)) {}

  void add_forces(Pairs<Real> pairs, View<Acceleration> of_rows, View<Acceleration> of_columns) override {
    const Tiling<Real> tiling(pairs, omp_get_max_threads());
    const auto add = [&](View<Acceleration> sums, Index first, Index count, const auto& terms) {
      const std::lock_guard guard(lock_for(first / tiling.side()));
      for (Index i = 0; i < count; ++i) sums.address()[first + i] += terms[i].template as<double>();
    };
    for_each_tile(tiling, [&](const Tile& tile) {
      TileForces<Real> forces;
      tile_forces(tile.pairs, static_cast<Real>(softening_squared_), forces);
      add(of_rows, tile.first_row, tile.pairs.rows.size(), forces.of_rows);
      add(of_columns, tile.first_column, tile.pairs.columns.size(), forces.of_columns);
    });
  }

  void add_potentials(Pairs<Real> pairs, View<Potentials> of_rows) override {
    const Tiling<Real> tiling(pairs, omp_get_max_threads());
    for_each_tile(tiling, [&](const Tile& tile) {
      TilePotentials terms;
      tile_potentials(tile.pairs, softening_squared_, terms);
      const std::lock_guard guard(lock_for(tile.first_row / tiling.side()));
      for (Index i = 0; i < tile.pairs.rows.size(); ++i) of_rows.address()[tile.first_row + i] += terms[i];
    });
  }

  void accumulate(View<Acceleration> to, View<const Acceleration> from) override {
#pragma omp parallel for schedule(static)
    for (Index body = 0; body < to.size(); ++body) to.address()[body] += from.address()[body];
  }

  std::string name() const override { return "third law, " + tile_instruction_set(); }

 private:
  using Tile = typename Tiling<Real>::Tile;

  /// Threads take tiles from stretches that lie far apart, so that they seldom want the same sums.
  template <class Work>
  void for_each_tile(const Tiling<Real>& tiling, const Work& work) {
    const Index stretches = omp_get_max_threads();
    const Index stretch = ceil_div(tiling.count(), stretches);
    std::exception_ptr failure;  // An exception must not leave a parallel region.
#pragma omp parallel for schedule(dynamic)
    for (Index turn = 0; turn < stretch * stretches; ++turn) {
      const Index index = turn % stretches * stretch + turn / stretches;
      if (index < tiling.count()) work(tiling[index]);
      if (omp_get_thread_num() != 0 || failure) continue;
      try {
        between_tiles_();
      } catch (...) {
        failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
  }

  /// Guards the sums of one row or column of tiles.
  std::mutex& lock_for(Index position) { return locks_[position % std::ssize(locks_)]; }

  double softening_squared_;
  std::function<void()> between_tiles_;
  std::array<std::mutex, 256> locks_;
};

}  // namespace

template <class Real>
std::unique_ptr<Gravity<Real>> make_cpu_gravity(double softening, std::function<void()> between_tiles) {
  return std::make_unique<CpuGravity<Real>>(softening, std::move(between_tiles));
}

template std::unique_ptr<Gravity<double>> make_cpu_gravity(double, std::function<void()>);
template std::unique_ptr<Gravity<float>> make_cpu_gravity(double, std::function<void()>);

}  // namespace scalelab::nbody

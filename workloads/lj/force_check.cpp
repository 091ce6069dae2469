#include "workloads/lj/force_check.hpp"

#include <unordered_map>

#include "core/random.hpp"
#include "decomposition/partition.hpp"

namespace scalelab::lj {
namespace {

constexpr Index fewest_samples_on_rank = 8;

/// What the atoms near a sample add up to. All doubles, so that ranks can sum it.
struct PairSums {
  Vec3<double> force{};
  double energy = 0;
  double pairs = 0;
  /// The sum of g(r) = 48 r^-13 + 24 r^-7, the sizes of the force's terms.
  double size = 0;
  /// How much the force can change as the distances are rounded.
  double doubt = 0;

  /// `blur` is how far the kernel's distance can be from this one.
  void add(Vec3<double> apart, double blur, double cutoff) {
    const double r = std::sqrt(apart.squared());
    if (r > cutoff + blur) return;
    const double inverse6 = 1 / (r * r * r * r * r * r);
    const double term_size = (48 * inverse6 + 24) * inverse6 / r;
    // The potential jumps at the cutoff, and a pair that close to it may fall on either side.
    doubt += r > cutoff - blur ? term_size : 14 * term_size * blur / r;
    if (r >= cutoff) return;
    force = force + apart * ((48 * inverse6 - 24) * inverse6 / (r * r));
    energy += 2 * (inverse6 - 1) * inverse6;
    pairs += 1;
    size += term_size;
  }
};

/// A sample, or a periodic image of it, measured from the centre of this rank's block.
struct Probe {
  Vec3<double> at;
  Index sample;
  /// The sample's own place among this rank's atoms, if it is one of them and this is no image.
  std::optional<Index> atom;
};

/// Finds the probes that may be within `reach` of a point, with one look-up.
class ProbeMap {
 public:
  explicit ProbeMap(double reach) : reach_(reach) {}

  void add(const Probe& probe) {
    const Vec3<double> corner{reach_, reach_, reach_};
    const Vec3<Index> low = cell_of(probe.at - corner);
    const Vec3<Index> high = cell_of(probe.at + corner);
    for (Index z = low.z; z <= high.z; ++z) {
      for (Index y = low.y; y <= high.y; ++y) {
        for (Index x = low.x; x <= high.x; ++x) cells_[key_of({x, y, z})].push_back(probes_.size());
      }
    }
    probes_.push_back(probe);
  }

  template <class Visit>
  void for_each_near(Vec3<double> point, const Visit& visit) const {
    const auto cell = cells_.find(key_of(cell_of(point)));
    if (cell == cells_.end()) return;
    for (const std::size_t probe : cell->second) visit(probes_[probe]);
  }

 private:
  Vec3<Index> cell_of(Vec3<double> point) const {
    const auto along = [&](double value) { return static_cast<Index>(std::floor(value / (2 * reach_))); };
    return {along(point.x), along(point.y), along(point.z)};
  }
  /// Cells that share a key are far apart, so no probe is in one list twice.
  static Index key_of(Vec3<Index> cell) { return (cell.z * 65536 + cell.y) * 65536 + cell.x; }

  double reach_;
  std::vector<Probe> probes_;
  std::unordered_map<Index, std::vector<std::size_t>> cells_;
};

/// One from each of equal stretches of the rank's atoms, so that interior and boundary both have their share.
std::vector<Index> choose_samples(Index atoms, Index seed, const Group& world) {
  const Index count = std::min(atoms, std::max(fewest_samples_on_rank, sampled_atoms / world.size()));
  const RandomStream random(seed, 1 + world.rank());
  std::vector<Index> chosen;
  for (Index i = 0; i < count; ++i) {
    const Range stretch = BlockPartition(atoms, count).range(i);
    chosen.push_back(stretch.begin + static_cast<Index>(random.bits(i) % stretch.size()));
  }
  return chosen;
}

/// Adds every periodic image of `probe` that lies in `region`.
void add_images(ProbeMap& map, const Probe& probe, const Region<double>& region, const Lengths& box) {
  const auto images = [](double at, double low, double high, double length) {
    return Range{std::llround(std::ceil((low - at) / length)),
                 std::llround(std::floor((high - at) / length)) + 1};
  };
  const Range xs = images(probe.at.x, region.low.x, region.high.x, box[0]);
  const Range ys = images(probe.at.y, region.low.y, region.high.y, box[1]);
  const Range zs = images(probe.at.z, region.low.z, region.high.z, box[2]);
  for (Index z = zs.begin; z < zs.end; ++z) {
    for (Index y = ys.begin; y < ys.end; ++y) {
      for (Index x = xs.begin; x < xs.end; ++x) {
        const Vec3<double> turns = Vec3<Index>{x, y, z}.as<double>();
        map.add({probe.at + Vec3<double>{turns.x * box[0], turns.y * box[1], turns.z * box[2]}, probe.sample,
                 turns.squared() == 0 ? probe.atom : std::nullopt});
      }
    }
  }
}

/// The samples of all ranks, in the order of the ranks.
struct Samples {
  ProbeMap probes;
  Index count = 0;
  Index first_own = 0;
};

template <class Real>
Samples share_samples(const Snapshot<Real>& atoms, const std::vector<Index>& chosen, const Setup& setup,
                      const Domain& domain, Group& world) {
  std::vector<Vec3<double>> mine;
  mine.reserve(chosen.size());
  for (const Index atom : chosen) mine.push_back(atoms.position(atom));
  const auto all = world.gather_lists(mine);

  // Atoms are at most half a skin outside their block.
  const Region<double> region = domain.region<double>({0, 0, 0}, domain.halo_width());
  Samples samples{ProbeMap(domain.halo_width())};
  for (int rank = 0; rank < world.size(); ++rank) {
    const bool is_own = rank == world.rank();
    if (is_own) samples.first_own = samples.count;
    const Vec3<double> shift = domain.centre(rank) - domain.centre(world.rank());
    for (std::size_t i = 0; i < all[rank].size(); ++i) {
      const Probe probe{all[rank][i] + shift, samples.count++,
                        is_own ? std::optional(chosen[i]) : std::nullopt};
      add_images(samples.probes, probe, region, setup.box.lengths);
    }
  }
  return samples;
}

}  // namespace

template <class Real>
Deviation check_forces(const Snapshot<Real>& atoms, std::span<const double> energies, const Setup& setup,
                       const Domain& domain, Group& world) {
  constexpr double u = unit_roundoff<Real>;
  const std::vector<Index> chosen = choose_samples(atoms.size(), setup.seed, world);
  const Samples samples = share_samples(atoms, chosen, setup, domain, world);

  // A ghost was rounded as it was shifted between blocks, and so was the probe.
  const double ghost_blur =
      4 * u * (std::ranges::max(domain.block()) + domain.halo_width()) +
      8 * unit_roundoff<double> * (std::ranges::max(setup.box.lengths) + domain.halo_width());
  std::vector<PairSums> sums(samples.count);
  for (Index atom = 0; atom < atoms.size(); ++atom) {
    const Vec3<double> at = atoms.position(atom);
    samples.probes.for_each_near(at, [&](const Probe& probe) {
      const Vec3<double> apart = probe.at - at;
      if (probe.atom == atom || apart.squared() > domain.halo_width() * domain.halo_width()) return;
      const double blur = 8 * u * std::sqrt(apart.squared()) + (probe.atom ? 0 : ghost_blur);
      sums[probe.sample].add(apart, blur, setup.cutoff);
    });
  }
  world.reduce({reinterpret_cast<double*>(sums.data()), sums.size() * sizeof(PairSums) / sizeof(double)},
               Reduction::sum);

  Deviation worst;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const PairSums& expected = sums[samples.first_own + i];
    const double scale = expected.size > 0 ? expected.size : 1;
    const double limit = (expected.doubt + (expected.pairs + 32) * u * expected.size) / scale;
    worst.keep_worse({std::sqrt((atoms.acceleration(chosen[i]) - expected.force).squared()) / scale, limit});
    // No term of the energy is larger than that of the force times the cutoff.
    worst.keep_worse({std::abs(energies[chosen[i]] - expected.energy) / setup.cutoff / scale, limit});
  }
  return worst;
}

template Deviation check_forces(const Snapshot<double>&, std::span<const double>, const Setup&, const Domain&,
                                Group&);
template Deviation check_forces(const Snapshot<float>&, std::span<const double>, const Setup&, const Domain&,
                                Group&);

}  // namespace scalelab::lj

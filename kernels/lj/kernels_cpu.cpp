#include "kernels/lj/host_loops.hpp"
#include "kernels/lj/kernels_on.hpp"
#include "kernels/lj/pairs_simd.hpp"

namespace scalelab::lj {
namespace {

/// Calls `work` with pieces of a bundle's length. Each thread gets the same atoms at every step, so their
/// lists stay in its cache.
template <class Work>
void in_bundles(Range atoms, const Work& work) {
  constexpr Index length = BundledLists::atoms;
#pragma omp parallel for schedule(static) if (atoms.size() > length)
  for (Index first = atoms.begin; first < atoms.end; first += length) {
    work(Range{first, std::min(first + length, atoms.end)});
  }
}

template <class Real>
class CpuKernels final : public KernelsOn<Real, HostLoops> {
 public:
  using Positions = View<const Position<Real>>;

  CpuKernels(Device& device, const PairSpace& space)
      : KernelsOn<Real, HostLoops>(device, space),
        space_(space),
        room_(BundledLists::atoms * list_room(space.expected_neighbours())),
        binned_coordinates_(device),
        binned_slots_(device),
        entries_(device),
        ends_(device) {}

  std::string name() const override { return "full lists, " + simd_target_name(); }

  void build_lists(View<Position<Real>> slots, Index owned) override {
    const BinnedColumns binned = bin_in_columns(slots);
    const ListJob job{.grid = this->grid(),
                      .anchors = this->anchors(),
                      .binned = binned,
                      .starts = this->cell_starts(),
                      .reach = static_cast<float>(space_.reach),
                      .spare = static_cast<Slot>(slots.size() - 1),
                      .real_bytes = bytes_of<Real>};
    const Index needed = fill_bundles(job, owned);
    if (needed <= room_) return;
    room_ = narrow<std::uint32_t>(round_up(needed + needed / 8, widest_vector));
    fill_bundles(job, owned);
  }

  void accelerate(Range range, Positions slots, View<Vec3<Real>> accelerations) override {
    const ForceJob<Real> job = force_job(slots);
    in_bundles(range, [&](Range atoms) { accelerate_atoms(job, atoms, accelerations.address()); });
  }

  void find_energies(Positions slots, View<double> energies) override {
    const ForceJob<Real> job = force_job(slots);
    in_bundles({0, energies.size()},
               [&](Range atoms) { find_atom_energies(job, atoms, energies.address()); });
  }

 private:
  BundledLists lists() { return {entries_.view().address(), ends_.view().address(), room_}; }

  ForceJob<Real> force_job(Positions slots) {
    return {lists(), slots.address(), static_cast<Real>(space_.cutoff * space_.cutoff)};
  }

  BinnedColumns bin_in_columns(View<Position<Real>> slots) {
    const Index count = slots.size() - 1;
    const Index length = count + widest_vector;
    float* x = binned_coordinates_.resize(3 * length).address();
    float* y = x + length;
    float* z = y + length;
    Slot* binned = binned_slots_.resize(length).address();
    const auto put = [=](Index place, Slot slot, Vec3<float> at) {
      x[place] = at.x;
      y[place] = at.y;
      z[place] = at.z;
      binned[place] = slot;
    };
    this->bin(slots, [put, positions = slots.address()](Index place, Slot slot) {
      put(place, slot, positions[slot].at.template as<float>());
    });
    for (Index place = count; place < length; ++place) put(place, 0, {});
    return {x, y, z, binned};
  }

  /// Returns the room that the fullest bundle needs.
  Index fill_bundles(ListJob job, Index owned) {
    const Index bundles = ceil_div(owned, BundledLists::atoms);
    entries_.resize(bundles * room_);
    ends_.resize(owned);
    job.lists = lists();
    Index needed = 0;
#pragma omp parallel for schedule(static) reduction(max : needed) if (bundles > 1)
    for (Index first = 0; first < owned; first += BundledLists::atoms) {
      needed = std::max(needed, list_bundle(job, {first, std::min(first + BundledLists::atoms, owned)}));
    }
    return needed;
  }

  PairSpace space_;
  Index room_;
  GrowingBuffer<float> binned_coordinates_;
  GrowingBuffer<Slot> binned_slots_;
  GrowingBuffer<Slot> entries_;
  GrowingBuffer<std::uint32_t> ends_;
};

}  // namespace

template <class Real>
std::unique_ptr<Kernels<Real>> make_cpu_kernels(Device& device, const PairSpace& space) {
  return std::make_unique<CpuKernels<Real>>(device, space);
}

template std::unique_ptr<Kernels<double>> make_cpu_kernels(Device&, const PairSpace&);
template std::unique_ptr<Kernels<float>> make_cpu_kernels(Device&, const PairSpace&);

}  // namespace scalelab::lj

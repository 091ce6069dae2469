#include "kernels/lj/cluster_forces.cuh"
#include "kernels/lj/cluster_search.cuh"
#include "kernels/lj/gpu_loops.cuh"
#include "kernels/lj/kernels_on.hpp"

namespace scalelab::lj {
namespace {

template <class Real>
class GpuKernels final : public KernelsOn<Real, GpuLoops> {
 public:
  using Positions = View<const Position<Real>>;

  GpuKernels(Device& device, const PairSpace& space)
      : KernelsOn<Real, GpuLoops>(device, space),
        space_(space),
        // There is room even for a cluster whose atoms have no neighbour in common.
        room_(narrow<int>(cluster_atoms * list_room(space.expected_neighbours()) /
                          ClusterLists::round_entries)),
        binned_(device),
        quads_(device),
        lengths_(device),
        room_needed_(device, 1) {
    fill_zero(device, room_needed_.view());
  }

  std::string name() const override { return "cluster lists, CUDA"; }

  void build_lists(View<Position<Real>> slots, Index owned) override {
    owned_ = owned;
    this->bin(slots, BinAnchor<Real>{slots.address(), binned_.resize(slots.size() - 1).address()});
    fill_lists();
    may_be_cut_short_ = true;
  }

  void accelerate(Range range, Positions slots, View<Vec3<Real>> accelerations) override {
    sum_pairs(range, slots, ForceTerm<Real>{accelerations.address()});
  }

  void find_energies(Positions slots, View<double> energies) override {
    sum_pairs({0, energies.size()}, slots, EnergyTerm<Real>{energies.address()});
  }

 private:
  GpuLauncher& launcher() { return this->loops().launcher(); }
  ClusterLists lists() { return {quads_.view().address(), lengths_.view().address(), room_}; }

  void fill_lists() {
    quads_.resize(round_up(owned_, warp_lanes) * room_);
    const Index clusters = lengths_.resize(ceil_div(owned_, cluster_atoms)).size();
    launcher().launch(clusters * warp_lanes,
                      FillLists{this->grid(), this->anchors(), binned_.view().address(), this->cell_starts(),
                                static_cast<float>(space_.reach), owned_, static_cast<Slot>(binned_.size()),
                                lists(), room_needed_.view().address()});
  }

  template <int teams, class Term>
  void launch_teams(Range atoms, Positions slots, const Term& term) {
    const Index clusters = ceil_div(atoms.end, cluster_atoms) - atoms.begin / cluster_atoms;
    launcher().launch(
        clusters * cluster_atoms * teams,
        SumPairs<Real, Term, teams>{lists(), slots.address(), owned_, slots.size() - 1,
                                    static_cast<Real>(space_.cutoff * space_.cutoff), atoms, term});
  }

  /// Atoms that cannot fill the GPU take as long as one thread's pass through its list, so they get more
  /// threads.
  template <class Term>
  void launch_sum(Range atoms, Positions slots, const Term& term) {
    constexpr Index few_atoms_per_multiprocessor = 256;
    if (atoms.size() <= few_atoms_per_multiprocessor * launcher().device().properties().multiProcessorCount)
      return launch_teams<4>(atoms, slots, term);
    launch_teams<1>(atoms, slots, term);
  }

  /// Lists seldom outgrow their room. So the first sum over new ones is launched before the host knows, and
  /// is repeated if they did.
  template <class Term>
  void sum_pairs(Range atoms, Positions slots, const Term& term) {
    if (atoms.empty()) return;
    if (!std::exchange(may_be_cut_short_, false)) return launch_sum(atoms, slots, term);
    launcher().post(room_needed_.view().address());
    launch_sum(atoms, slots, term);
    const auto needed = static_cast<int>(launcher().collect());
    if (needed <= room_) return;
    room_ = needed + needed / 8;
    fill_lists();
    launch_sum(atoms, slots, term);
  }

  PairSpace space_;
  Index owned_ = 0;
  int room_;
  GrowingBuffer<float4> binned_;
  GrowingBuffer<uint4> quads_;
  GrowingBuffer<int> lengths_;
  Buffer<float> room_needed_;
  bool may_be_cut_short_ = false;
};

}  // namespace

template <class Real>
std::unique_ptr<Kernels<Real>> make_gpu_kernels(Device& device, const PairSpace& space) {
  return std::make_unique<GpuKernels<Real>>(device, space);
}

template std::unique_ptr<Kernels<double>> make_gpu_kernels(Device&, const PairSpace&);
template std::unique_ptr<Kernels<float>> make_gpu_kernels(Device&, const PairSpace&);

}  // namespace scalelab::lj

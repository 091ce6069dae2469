#include "kernels/lj/host_loops.hpp"
#include "kernels/lj/kernels_on.hpp"

namespace scalelab::lj {
namespace {

template <class Real>
class ReferenceKernels final : public KernelsOn<Real, HostLoops> {
 public:
  using Positions = View<const Position<Real>>;

  ReferenceKernels(Device& device, const PairSpace& space)
      : KernelsOn<Real, HostLoops>(device, space), cutoff_(space.cutoff) {}

  std::string name() const override { return "all pairs"; }

  void build_lists(View<Position<Real>> slots, Index /*owned*/) override {
    this->bin(slots, [](Index /*place*/, Slot /*slot*/) {});
  }

  void accelerate(Range range, Positions slots, View<Vec3<Real>> accelerations) override {
    for (Index i = range.begin; i < range.end; ++i) {
      Vec3<double> sum{};
      for_each_pair(i, slots, [&](Vec3<double> apart, double r) {
        sum = sum + apart * (48 * std::pow(r, -14) - 24 * std::pow(r, -8));
      });
      accelerations.address()[i] = sum.as<Real>();
    }
  }

  void find_energies(Positions slots, View<double> energies) override {
    for (Index i = 0; i < energies.size(); ++i) {
      double sum = 0;
      for_each_pair(i, slots,
                    [&](Vec3<double>, double r) { sum += 2 * (std::pow(r, -12) - std::pow(r, -6)); });
      energies.address()[i] = sum;
    }
  }

 private:
  template <class Visit>
  void for_each_pair(Index i, Positions slots, const Visit& visit) const {
    const auto at = [&](Index slot) { return slots.address()[slot].at.template as<double>(); };
    for (Index j = 0; j < slots.size() - 1; ++j) {
      const Vec3<double> apart = at(i) - at(j);
      if (j != i && apart.squared() < cutoff_ * cutoff_) visit(apart, std::sqrt(apart.squared()));
    }
  }

  double cutoff_;
};

}  // namespace

template <class Real>
std::unique_ptr<Kernels<Real>> make_reference_kernels(Device& device, const PairSpace& space) {
  return std::make_unique<ReferenceKernels<Real>>(device, space);
}

template std::unique_ptr<Kernels<double>> make_reference_kernels(Device&, const PairSpace&);
template std::unique_ptr<Kernels<float>> make_reference_kernels(Device&, const PairSpace&);

}  // namespace scalelab::lj

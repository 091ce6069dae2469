#include "kernels/nbody/each_body.cuh"
#include "kernels/nbody/leapfrog.hpp"
#include "kernels/nbody/leapfrog_moves.hpp"

namespace scalelab::nbody {
namespace {

template <class Real>
class GpuLeapfrog final : public Leapfrog<Real> {
 public:
  GpuLeapfrog(Device& device, double dt) : device_(CudaDevice::of(device)), dt_(static_cast<Real>(dt)) {}

  void kick_and_drift(StateView<Real> from, StateView<Real> to) override {
    for_each_body(device_, "kick_and_drift", to.bodies.size(),
                  KickAndDrift<Real>{Arrays::of(from), Arrays::of(to), dt_});
  }
  void kick(StateView<Real> state) override {
    for_each_body(device_, "kick", state.bodies.size(), Kick<Real>{Arrays::of(state), dt_});
  }

 private:
  using Arrays = StateArrays<Real>;

  CudaDevice& device_;
  Real dt_;
};

}  // namespace

template <class Real>
std::unique_ptr<Leapfrog<Real>> make_gpu_leapfrog(Device& device, double dt) {
  return std::make_unique<GpuLeapfrog<Real>>(device, dt);
}

template std::unique_ptr<Leapfrog<double>> make_gpu_leapfrog(Device&, double);
template std::unique_ptr<Leapfrog<float>> make_gpu_leapfrog(Device&, double);

}  // namespace scalelab::nbody

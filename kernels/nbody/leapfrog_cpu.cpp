#include "kernels/nbody/leapfrog.hpp"
#include "kernels/nbody/leapfrog_moves.hpp"

namespace scalelab::nbody {
namespace {

template <class Real>
class CpuLeapfrog final : public Leapfrog<Real> {
 public:
  explicit CpuLeapfrog(double dt) : dt_(static_cast<Real>(dt)) {}

  void kick_and_drift(StateView<Real> from, StateView<Real> to) override {
    move_all(to.bodies.size(), KickAndDrift<Real>{Arrays::of(from), Arrays::of(to), dt_});
  }
  void kick(StateView<Real> state) override {
    move_all(state.bodies.size(), Kick<Real>{Arrays::of(state), dt_});
  }

 private:
  using Arrays = StateArrays<Real>;

  template <class Move>
  static void move_all(Index count, Move move) {
#pragma omp parallel for schedule(static)
    for (Index body = 0; body < count; ++body) move(body);
  }

  Real dt_;
};

}  // namespace

template <class Real>
std::unique_ptr<Leapfrog<Real>> make_cpu_leapfrog(double dt) {
  return std::make_unique<CpuLeapfrog<Real>>(dt);
}

template std::unique_ptr<Leapfrog<double>> make_cpu_leapfrog(double);
template std::unique_ptr<Leapfrog<float>> make_cpu_leapfrog(double);

}  // namespace scalelab::nbody

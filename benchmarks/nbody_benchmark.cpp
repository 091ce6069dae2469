// A whole step of nbody beside the force sum alone of the usual one-sided kernel, on the same bodies.

#include <cmath>

#include "benchmarks/one_sided.hpp"
#include "benchmarks/side_by_side.hpp"
#include "core/error.hpp"
#include "core/run_options.hpp"
#include "kernels/nbody/gravity.hpp"
#include "workloads/nbody/state.hpp"

namespace scalelab::benchmark {
namespace {

/// A baseline that skipped work would be no baseline.
template <class Real>
void require_right_answer(std::span<const nbody::PointMass<Real>> bodies, nbody::Vector3<Real> of_last,
                          double softening) {
  const View<const nbody::PointMass<Real>> all(bodies.data(), std::ssize(bodies));
  nbody::Acceleration expected{};
  std::vector<nbody::Acceleration> reactions(bodies.size());
  nbody::make_reference_gravity<Real>(softening)->add_forces({all.slice(all.size() - 1, 1), all},
                                                             {&expected, 1}, {reactions.data(), all.size()});
  const nbody::Acceleration gap = of_last.template as<double>() - expected;
  const bool agrees = dot(gap, gap) <= 16 * unit_roundoff<Real> * dot(expected, expected);
  if (!agrees) throw std::runtime_error("the baseline's answer is wrong");
}

template <class Real>
Baseline one_sided_sum(const Problem& problem, Device& device) {
  const Options& options = problem.options;
  const nbody::Setup setup{.bodies = problem.size,
                           .softening = options.real("softening"),
                           .seed = options.integer("seed"),
                           .input = options.inputs().empty() ? "" : options.inputs().front()};
  if (setup.softening == 0) throw InputError("the one-sided kernel needs a softening");
  const auto state =
      std::make_shared<nbody::State<Real>>(nbody::load_state<Real>(device, setup, {0, setup.bodies}));
  const auto results = std::make_shared<MirroredBuffer<nbody::Vector3<Real>>>(device, setup.bodies);
  state->upload();
  const OneSidedSum<Real> sum{state->bodies.view(), results->view(),
                              static_cast<Real>(setup.softening * setup.softening)};
  const bool on_gpu = device.kind() == DeviceKind::gpu;
  const std::function<void()> call = on_gpu ? one_sided_tiles(device, sum) : one_sided_loop(sum);
  call();
  results->download();
  require_right_answer(state->host().bodies, results->host().back(), setup.softening);
  return {on_gpu ? "one-sided tiles" : "one-sided loop", [state, results, call] { call(); }};
}

Baseline one_sided_baseline(const Problem& problem, Device& device) {
  return precision_of(problem.options) == Precision::f64 ? one_sided_sum<double>(problem, device)
                                                         : one_sided_sum<float>(problem, device);
}

}  // namespace
}  // namespace scalelab::benchmark

int main(int argc, char** argv) {
  return scalelab::benchmark::run_side_by_side("nbody", scalelab::benchmark::one_sided_baseline, argc, argv);
}

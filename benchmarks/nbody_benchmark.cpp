// A whole step of nbody beside the force sum alone of the usual one-sided kernel, on the same bodies.
// All forces are compared.

#include <fmt/format.h>

#include <cmath>

#include "benchmarks/baselines/one_sided.hpp"
#include "benchmarks/side_by_side.hpp"
#include "core/error.hpp"
#include "core/run_options.hpp"
#include "formats/array_file.hpp"
#include "workloads/nbody/gravity_options.hpp"
#include "workloads/nbody/state.hpp"

namespace scalelab::benchmark {
namespace {

/// The baseline sums the forces once more, at the workload's last positions. It adds in one precision, so its
/// rounding grows as the square root of the number of bodies; the largest acceleration gives the scale.
template <class Real>
void require_same_forces(Device& device, nbody::Setup setup, const Path& answer, const auto& make_call) {
  setup.input = answer;
  auto state = nbody::load_state<Real>(device, setup, {0, setup.bodies});
  MirroredBuffer<nbody::Vector3<Real>> theirs(device, setup.bodies);
  state.upload();
  make_call(state, theirs)();
  theirs.download();

  std::vector<double> ours(3 * setup.bodies);
  open_array(answer)->read({{0, setup.bodies}, {7, 10}}, std::span(ours));
  const double limit = 16 * std::sqrt(static_cast<double>(setup.bodies)) * unit_roundoff<Real> *
                       std::abs(std::ranges::max(ours, {}, [](double value) { return std::abs(value); }));
  for (Index i = 0; i < setup.bodies; ++i) {
    const nbody::Acceleration gap = theirs.host()[i].template as<double>() -
                                    nbody::Acceleration{ours[3 * i], ours[3 * i + 1], ours[3 * i + 2]};
    const bool agrees = dot(gap, gap) <= limit * limit;
    if (!agrees) throw std::runtime_error(fmt::format("the force on body {} differs from the baseline's", i));
  }
}

template <class Real>
Baseline one_sided_sum(const Problem& problem, Device& device) {
  using Results = MirroredBuffer<nbody::Vector3<Real>>;
  const nbody::Setup setup = nbody::setup_of(problem);
  if (setup.softening == 0) throw InputError("the one-sided kernel needs a softening");
  const bool on_gpu = device.kind() == DeviceKind::gpu;
  const auto make_call = [=, &device](nbody::State<Real>& state, Results& results) {
    const OneSidedSum<Real> sum{state.bodies.view(), results.view(),
                                static_cast<Real>(setup.softening * setup.softening)};
    return on_gpu ? one_sided_tiles(device, sum) : one_sided_loop(sum);
  };
  const auto state =
      std::make_shared<nbody::State<Real>>(nbody::load_state<Real>(device, setup, {0, setup.bodies}));
  const auto results = std::make_shared<Results>(device, setup.bodies);
  state->upload();
  return {on_gpu ? "one-sided tiles" : "one-sided loop",
          [state, results, call = make_call(*state, *results)] { call(); },
          [=, &device](const Path& answer) { require_same_forces<Real>(device, setup, answer, make_call); }};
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

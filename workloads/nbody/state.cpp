#include "workloads/nbody/state.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/error.hpp"
#include "formats/bodies_file.hpp"
#include "workloads/nbody/plummer.hpp"
#include "workloads/shared_output.hpp"

namespace scalelab::nbody {
namespace {

template <class Real>
constexpr std::string_view precision_name = sizeof(Real) == 4 ? "f32" : "f64";

template <class Real>
void require_body_in_range(const BodyRow& row, Index index, const Path& input) {
  for (std::size_t column = 0; column < row.size(); ++column) {
    const bool is_length = 1 <= column && column <= 3;
    const double most = is_length ? longest_length<Real> : std::numeric_limits<Real>::max();
    if (std::abs(row[column]) <= most) continue;
    throw InputError(
        fmt::format("{}: body {} (counting from 0) has the value {:g}, and {} can work with at most {:g}; "
                    "use larger units",
                    input.string(), index, row[column], precision_name<Real>, most));
  }
}

std::vector<BodyRow> plummer_bodies(const Setup& setup, Range mine) {
  std::vector<BodyRow> rows(mine.size());
#pragma omp parallel for schedule(static)
  for (Index i = 0; i < mine.size(); ++i) rows[i] = plummer_body(setup.seed, mine.begin + i, setup.bodies);
  return rows;
}

struct Suspect {
  /// Infinite when there is none.
  double distance = std::numeric_limits<double>::infinity();
  Index index = -1;
  Vector3<double> position{};
};

/// The first of those at the least distance.
Suspect closest_of_all(Group& world, const Suspect& mine) {
  return std::ranges::min(world.gather(mine), {}, &Suspect::distance);
}

}  // namespace

template <class Real>
State<Real> load_state(Device& device, const Setup& setup, Range mine) {
  State<Real> state(device, mine.size());
  const std::vector<BodyRow> rows =
      setup.input.empty() ? plummer_bodies(setup, mine) : read_bodies(setup.input, mine);
  for (Index i = 0; i < mine.size(); ++i) {
    require_body_in_range<Real>(rows[i], mine.begin + i, setup.input);
    const auto [mass, x, y, z, vx, vy, vz] = rows[i];
    state.bodies.host()[i] = {Vector3<double>{x, y, z}.as<Real>(), static_cast<Real>(mass)};
    state.velocities.host()[i] = Vector3<double>{vx, vy, vz}.as<Real>();
    state.accelerations.host()[i] = {};
  }
  return state;
}

template <class Real>
void refuse_collisions(Group& world, const Setup& setup, Range mine, HostState<Real> state) {
  const auto position = [&](Index i) { return state.bodies[i].position.template as<double>(); };
  Suspect first;
  for (Index i = 0; i < state.size() && first.index < 0; ++i) {
    const Acceleration a = state.accelerations[i];
    if (!std::isfinite(a.x + a.y + a.z)) first = {0, mine.begin + i, position(i)};
  }
  first = closest_of_all(world, first);
  if (first.index < 0) return;

  Suspect second;
  for (Index i = 0; i < state.size(); ++i) {
    const Vector3<double> d = position(i) - first.position;
    const double distance = std::hypot(d.x, d.y, d.z);
    if (mine.begin + i != first.index && distance < second.distance) second = {distance, mine.begin + i};
  }
  second = closest_of_all(world, second);
  const std::string fault =
      second.distance == 0
          ? fmt::format(
                "are at the same place in {}, where their force is infinite; give a softening above {:g}",
                precision_name<Real>, setup.softening)
          : fmt::format(
                "are {:.3g} apart, and the first one's acceleration overflows {}; give a larger softening, "
                "or use other units",
                second.distance, precision_name<Real>);
  throw AgreedError(fmt::format("{}: bodies {} and {} (counting from 0) {}",
                                setup.input.empty() ? "the Plummer sphere" : setup.input.string(),
                                first.index, second.index, fault),
                    true);
}

template <class Real>
void write_state(Group& world, const Path& path, Index bodies, Range mine, HostState<Real> state) {
  constexpr Index columns = 10;
  std::vector<Real> values;
  values.reserve(state.size() * columns);
  const auto add = [&](Vector3<Real> v) { values.insert(values.end(), {v.x, v.y, v.z}); };
  for (Index i = 0; i < state.size(); ++i) {
    values.push_back(state.bodies[i].mass);
    add(state.bodies[i].position);
    add(state.velocities[i]);
    add(state.accelerations[i].template as<Real>());
  }
  write_npy_together<Real>(world, path, bodies, columns, {mine, {0, columns}}, values);
}

template State<double> load_state(Device&, const Setup&, Range);
template State<float> load_state(Device&, const Setup&, Range);
template void refuse_collisions(Group&, const Setup&, Range, HostState<double>);
template void refuse_collisions(Group&, const Setup&, Range, HostState<float>);
template void write_state(Group&, const Path&, Index, Range, HostState<double>);
template void write_state(Group&, const Path&, Index, Range, HostState<float>);

}  // namespace scalelab::nbody

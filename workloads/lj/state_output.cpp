#include "workloads/lj/state_output.hpp"

#include "decomposition/partition.hpp"
#include "workloads/shared_output.hpp"

namespace scalelab::lj {
namespace {

constexpr Index state_columns = 10;
/// Rows travel in turns, so that writing needs little more memory than the output itself.
constexpr Index output_turns = 8;

template <class Real>
struct StateRow {
  Index id;
  std::array<Real, state_columns> values;
};

template <class Real>
StateRow<Real> state_row(const Snapshot<Real>& atoms, Index i, Vec3<double> position) {
  const Vec3<Real> x = position.as<Real>();
  const Vec3<Real> v = atoms.velocity(i).template as<Real>();
  const Vec3<Real> a = atoms.accelerations[i];
  return {atoms.ids[i], {1, x.x, x.y, x.z, v.x, v.y, v.z, a.x, a.y, a.z}};
}

}  // namespace

template <class Real>
void write_state(const Path& path, const Snapshot<Real>& atoms, const Setup& setup, const Domain& domain,
                 Group& world) {
  const BlockPartition writers(setup.atoms, world.size());
  const Range rows = writers.range(world.rank());
  const Vec3<double> centre = domain.centre(world.rank());
  std::vector<Real> values(rows.size() * state_columns);
  for (Index turn = 0; turn < output_turns; ++turn) {
    std::vector<std::vector<StateRow<Real>>> outgoing(world.size());
    for (Index i = turn; i < atoms.size(); i += output_turns) {
      const Vec3<double> position = domain.wrap(atoms.position(i) + centre) + to_vec3(setup.box.low);
      outgoing[writers.owner(atoms.ids[i])].push_back(state_row(atoms, i, position));
    }
    for (const StateRow<Real>& row : world.redistribute(outgoing)) {
      std::ranges::copy(row.values, values.begin() + (row.id - rows.begin) * state_columns);
    }
  }
  write_npy_together<Real>(world, path, setup.atoms, state_columns, {rows, {0, state_columns}}, values);
}

template void write_state(const Path&, const Snapshot<double>&, const Setup&, const Domain&, Group&);
template void write_state(const Path&, const Snapshot<float>&, const Setup&, const Domain&, Group&);

}  // namespace scalelab::lj

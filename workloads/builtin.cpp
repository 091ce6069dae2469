#include "workloads/builtin.hpp"

#include "workloads/lj/nbody_lj.hpp"
#include "workloads/matmul/matmul.hpp"
#include "workloads/nbody/nbody.hpp"
#include "workloads/search/search.hpp"

namespace scalelab {

Registry builtin_workloads() {
  Registry registry;
  registry.add(make_matmul());
  registry.add(make_nbody());
  registry.add(make_nbody_lj());
  registry.add(make_search());
  return registry;
}

}  // namespace scalelab

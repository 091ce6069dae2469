#include "workloads/builtin.hpp"

#include "workloads/lj/nbody_lj.hpp"
#include "workloads/matmul/matmul.hpp"
#include "workloads/matvec/matvec.hpp"
#include "workloads/nbody/nbody.hpp"
#include "workloads/nbody_tree/nbody_tree.hpp"
#include "workloads/search/search.hpp"
#include "workloads/search_keys/search_keys.hpp"

namespace scalelab {

Registry builtin_workloads() {
  Registry registry;
  registry.add(make_matmul());
  registry.add(make_matvec());
  registry.add(make_nbody());
  registry.add(make_nbody_tree());
  registry.add(make_nbody_lj());
  registry.add(make_search());
  registry.add(make_search_keys());
  return registry;
}

}  // namespace scalelab

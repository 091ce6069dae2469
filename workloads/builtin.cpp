#include "workloads/builtin.hpp"

#include "workloads/matmul/matmul.hpp"

namespace scalelab {

Registry builtin_workloads() {
  Registry registry;
  registry.add(make_matmul());
  return registry;
}

}  // namespace scalelab

#include "core/registry.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace scalelab {

std::vector<std::string> Registry::names() const {
  std::vector<std::string> names;
  for (const auto& workload : workloads_) names.push_back(workload->info().name);
  return names;
}

bool Registry::contains(std::string_view name) const {
  return std::ranges::count(names(), lower_case(trim(name))) > 0;
}

const Workload& Registry::find(std::string_view name) const {
  for (const auto& workload : workloads_) {
    if (workload->info().name == lower_case(trim(name))) return *workload;
  }
  throw InputError(fmt::format("there is no workload '{}'; did you mean '{}'? The workloads are {}", name,
                               nearest_word(name, names()), join(names(), ", ")));
}

}  // namespace scalelab

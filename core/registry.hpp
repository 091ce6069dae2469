#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/workload.hpp"

namespace scalelab {

/// The workloads that a program offers.
class Registry {
 public:
  void add(std::unique_ptr<Workload> workload) { workloads_.push_back(std::move(workload)); }
  const std::vector<std::unique_ptr<Workload>>& all() const { return workloads_; }
  std::vector<std::string> names() const;
  bool contains(std::string_view name) const;
  /// Throws an InputError that names the nearest workload.
  const Workload& find(std::string_view name) const;

 private:
  std::vector<std::unique_ptr<Workload>> workloads_;
};

}  // namespace scalelab

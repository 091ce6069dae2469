#include <vector>

#include "kernels/keys/read_back.hpp"

namespace scalelab::keys {
namespace {

class CpuReadBack final : public ReadBack {
 public:
  explicit CpuReadBack(View<const double> values) : values_(values) {}

  void start() override { taken_.assign(values_.address(), values_.address() + values_.size()); }
  std::span<const double> await() override { return taken_; }

 private:
  View<const double> values_;
  std::vector<double> taken_;
};

}  // namespace

std::unique_ptr<ReadBack> make_cpu_read_back(View<const double> values) {
  return std::make_unique<CpuReadBack>(values);
}

}  // namespace scalelab::keys

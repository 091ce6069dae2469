#include "workloads/nbody_tree/nbody_tree.hpp"

#include <cmath>

#include "core/run_options.hpp"
#include "workloads/nbody/gravity_options.hpp"
#include "workloads/nbody_tree/barnes_hut.hpp"
#include "workloads/nbody_tree/tree_cost.hpp"

namespace scalelab {
namespace {

class NbodyTree final : public Workload {
 public:
  WorkloadInfo info() const override {
    WorkloadInfo info = nbody::gravity_info(default_size);
    info.name = "nbody-tree";
    info.summary = "gravity by a Barnes-Hut tree with quadrupoles, cut along a Hilbert curve; body-steps/s";
    info.options.push_back(
        {.name = "theta",
         .type = OptionType::real,
         .help = "a cell acts as a whole when its radius is below theta times its distance; 0 sums all pairs",
         .default_value = "0.4",
         .max = 1});
    return info;
  }

  Problem describe(const Options& given) const override {
    Problem problem = nbody::describe_bodies(given, default_size);
    problem.parameters.set("theta", given.real("theta"));
    problem.work = work_of(static_cast<double>(problem.size));
    problem.rate_at_one_second = {static_cast<double>(problem.size), "body-steps/s"};
    return problem;
  }

  Options grow(const Problem& problem, double factor, WeakRule rule) const override {
    const auto size = static_cast<double>(problem.size);
    Options options = problem.options;
    options.set("size",
                scaled_size(problem.size,
                            rule == WeakRule::work ? size_for(factor * problem.work) / size : factor, 1));
    return options;
  }

  MemoryNeed memory_per_rank(const Problem& problem, const Layout& layout) const override {
    return nbody::barnes_hut_memory(problem.size, problem.options.integer("steps"),
                                    problem.options.real("theta"), precision_of(problem.options), layout);
  }

  std::optional<StepCost> cost(const Problem& problem, const Layout& layout) const override {
    return nbody::tree_cost(problem.size, problem.options.real("theta"), precision_of(problem.options),
                            layout.device, layout.ranks);
  }

  std::unique_ptr<Instance> instantiate(const Problem& problem, Communicator& world) const override {
    return nbody::make_barnes_hut(nbody::setup_of(problem), problem.options.real("theta"),
                                  precision_of(problem.options), !problem.options.flag("no-overlap"), world);
  }

 private:
  static constexpr Index default_size = 16384;

  /// N log2 N, except that one body is not free.
  static double work_of(double size) { return size * std::log2(std::max(size, 2.0)); }

  /// Inverts `work_of` by bisection.
  static double size_for(double work) {
    double low = 0;
    double high = work;
    for (int round = 0; round < 100; ++round) {
      const double middle = (low + high) / 2;
      (work_of(middle) < work ? low : high) = middle;
    }
    return high;
  }
};

}  // namespace

std::unique_ptr<Workload> make_nbody_tree() { return std::make_unique<NbodyTree>(); }

}  // namespace scalelab

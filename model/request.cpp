#include "model/request.hpp"

#include "core/run_options.hpp"

namespace scalelab {

Record blank_record(const Workload& workload, const Problem& problem) {
  const Options& options = problem.options;
  Record record{.workload = workload.info().name,
                .device = options.text("device"),
                .precision = options.text("precision"),
                .size = problem.size,
                .title = problem.title,
                .parameters = problem.parameters,
                .seed = options.integer("seed"),
                .steps = options.integer("steps"),
                .smt = options.flag("smt"),
                .transport = transport_of(options),
                .work = problem.work};
  if (options.flag("no-overlap")) record.details["overlap"] = "off";
  return record;
}

}  // namespace scalelab

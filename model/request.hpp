#pragma once

#include "core/workload.hpp"
#include "model/record.hpp"

namespace scalelab {

/// A record that says what is to be run, and nothing yet of how it went.
Record blank_record(const Workload& workload, const Problem& problem);

/// Those of the options that neither every workload has nor make the problem what it is.
Options tuning_among(Options options, const Options& parameters);

}  // namespace scalelab

#pragma once

#include "model/record.hpp"

namespace scalelab {

/// This build, this moment and this process's environment. The back ends add their libraries.
Provenance gather_provenance(const std::vector<std::string>& command);

}  // namespace scalelab

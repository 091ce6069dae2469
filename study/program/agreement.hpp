#pragma once

#include "model/record.hpp"

namespace scalelab {

/// Of one study folder's records. Compares each program's result with that of its curve's first launch at
/// the smallest count, gives the record its check, and fails it if they differ by more than the tolerance.
/// No launch can know this by itself, so it is done whenever records are read.
void check_agreement(const std::vector<Record*>& records);

}  // namespace scalelab

#pragma once

#include "core/registry.hpp"
#include "model/settings.hpp"
#include "study/plan/study.hpp"

namespace scalelab {

/// Checks every key and value, and expands the series into curves. Paths are taken relative to `file`'s
/// folder, and its stem names a study that has no name.
Study read_study(const Setting& top, const Path& file, const Registry& registry);

}  // namespace scalelab

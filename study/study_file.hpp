#pragma once

#include "core/registry.hpp"
#include "study/settings.hpp"
#include "study/study.hpp"

namespace scalelab {

/// A study is refused beyond this, before it is expanded.
inline constexpr Index most_cases = 100'000;

/// Checks every key and value, and expands the series into curves. Paths are taken relative to `file`'s
/// folder, and its stem names a study that has no name.
Study read_study(const Setting& top, const Path& file, const Registry& registry);

}  // namespace scalelab

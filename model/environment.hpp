#pragma once

#include <map>
#include <string>
#include <string_view>

namespace scalelab {

/// Environment variables by name.
using Variables = std::map<std::string, std::string>;

/// This process's variables.
Variables own_environment();

/// Those of them that name the user.
Variables user_variables();

/// Whether a variable is known to change speed. Only these go into records, which get published.
bool affects_speed(std::string_view name);

/// Whether it must also be the same at every point of a curve. Launchers and schedulers set the others
/// differently for each count and each job.
bool must_hold_along_a_curve(std::string_view name);

}  // namespace scalelab

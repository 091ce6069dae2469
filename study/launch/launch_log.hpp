#pragma once

#include <string>
#include <vector>

#include "core/files.hpp"

// A launch's log holds its command line, and then all that it printed. Only its ends are ever held in memory.

namespace scalelab {

/// The first and the last megabyte of the output, where launchers and ranks say what went wrong.
std::string ends_of_output(const Path& log);

/// Its last lines that say anything.
std::vector<std::string> end_of_log(const Path& log, Index lines);

/// `what`, and how the output ends.
std::string with_end_of_log(const std::string& what, const Path& log);

}  // namespace scalelab

#pragma once

#include "study/platform.hpp"

namespace scalelab {

/// What this process may use of the node that it runs on. Also undoes OpenMP's pinning of the calling
/// thread, which every launch would inherit.
NodeShape survey_this_node();

/// The running program, for launching it again.
Path this_program();

}  // namespace scalelab

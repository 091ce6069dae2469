#pragma once

#include <string>

namespace scalelab {

/// Work in a unit of time, such as 5.7e13 "flop/s".
struct Rate {
  double value = 0;
  std::string unit;
};

}  // namespace scalelab

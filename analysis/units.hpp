#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/vocabulary.hpp"

namespace scalelab {

/// How many of `to` make one `from`: 1000 for "us" and "ns", 1e9 for "Gflop" and "flop".
std::optional<double> amount_conversion(std::string_view from, std::string_view to);

/// A rate's unit taken apart: "ns/day" is "ns" in 86400 s.
struct RateUnit {
  std::string amount;
  double seconds = 1;
};
std::optional<RateUnit> parse_rate_unit(std::string_view unit);

/// The same for rates, such as "GFLOPS" and "flop/s". A closing "/node" or the like is ignored.
std::optional<double> rate_conversion(std::string_view from, std::string_view to);

/// "cells/s/node" as "cells/s"; any other unit as it is.
std::string without_resource(std::string_view unit);

/// "core", "GPU" and so on; and "Cores", "GPUs".
std::string count_noun(CountUnit count_unit);
std::string count_heading(CountUnit count_unit);

/// Such as "500 ns" or "1e6 steps".
struct Amount {
  double value = 1;
  std::string unit;

  std::string text() const;
};
/// Throws an InputError.
Amount parse_amount(std::string_view text);

}  // namespace scalelab

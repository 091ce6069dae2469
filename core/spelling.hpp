#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace scalelab {

/// The fewest letters to insert, delete, replace or swap with a neighbour.
std::size_t edit_distance(std::string_view a, std::string_view b);

/// The candidate of which `word` is a misspelling or the beginning. Nothing if it is another word altogether,
/// where a guess would mislead.
std::optional<std::string> probably_meant(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace scalelab

#pragma once

#include <nlohmann/json.hpp>

#include "core/options.hpp"

// Slow to compile: for source files only.

namespace scalelab {

using Json = nlohmann::ordered_json;

inline Json option_json(const OptionValue& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

inline Json options_json(const Options& options) {
  Json object = Json::object();
  for (const auto& [name, value] : options.all()) object[name] = option_json(value);
  return object;
}

/// `is_discarded` if the text is not JSON, or is nested so deeply that copying it would exhaust the stack.
inline Json parse_json(std::string_view text) {
  constexpr int deepest = 100;
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size() && depth <= deepest; ++at) {
    const char c = text[at];
    if (c == '\\') ++at;
    if (c == '"') is_quoted = !is_quoted;
    if (!is_quoted && (c == '[' || c == '{')) ++depth;
    if (!is_quoted && (c == ']' || c == '}')) --depth;
  }
  return Json::parse(depth > deepest ? "" : text, nullptr, false);
}

/// File names and environment variables need not be UTF-8, so bad bytes are replaced and not refused.
inline std::string json_text(const Json& json) {
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace scalelab

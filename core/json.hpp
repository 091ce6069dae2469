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

/// File names and environment variables need not be UTF-8, so bad bytes are replaced and not refused.
inline std::string json_text(const Json& json) {
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace scalelab

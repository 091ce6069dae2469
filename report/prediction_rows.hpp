#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/json.hpp"
#include "report/point_fields.hpp"
#include "report/table.hpp"

// What the two kinds of prediction share in their formats.

namespace scalelab {

Json fields_as_json(const std::vector<Field>& fields);
Json warnings_as_json(const std::vector<Warning>& warnings);
std::string warning_codes(const std::vector<Warning>& warnings);

/// "text", "markdown" or "latex". Columns with nothing in them are left out.
std::string prediction_tables_as(std::string_view format, std::vector<Table> tables);

/// Without a value if there is none.
template <class T>
Field optional_field(std::string name, const std::optional<T>& value) {
  if constexpr (std::is_same_v<T, int>) {
    return {std::move(name), value ? std::optional<OptionValue>(Index{*value}) : std::nullopt};
  } else {
    return {std::move(name), value ? std::optional<OptionValue>(*value) : std::nullopt};
  }
}

}  // namespace scalelab

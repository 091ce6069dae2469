#include "report/prediction_rows.hpp"

#include "core/text.hpp"

namespace scalelab {
namespace {

void drop_empty_columns(Table& table) {
  for (Index column = std::ssize(table.columns) - 1; column >= 0; --column) {
    if (!std::ranges::all_of(table.rows, [&](const auto& row) { return row[column].empty(); })) continue;
    table.columns.erase(table.columns.begin() + column);
    for (auto& row : table.rows) row.erase(row.begin() + column);
  }
}

}  // namespace

Json fields_as_json(const std::vector<Field>& fields) {
  Json json = Json::object();
  for (const Field& field : fields) {
    if (field.value) json[field.name] = option_json(*field.value);
  }
  return json;
}

Json warnings_as_json(const std::vector<Warning>& warnings) {
  Json json = Json::array();
  for (const Warning& warning : warnings)
    json.push_back({{"code", warning.name()}, {"message", warning.message}});
  return json;
}

std::string warning_codes(const std::vector<Warning>& warnings) { return join(warning_names(warnings), " "); }

std::string prediction_tables_as(std::string_view format, std::vector<Table> tables) {
  for (Table& table : tables) drop_empty_columns(table);
  if (format == "latex") return tables_as_latex(tables);
  return format == "markdown" ? tables_as_markdown(tables) : tables_as_text(tables);
}

}  // namespace scalelab

#include <set>

#include "core/text.hpp"
#include "report/point_fields.hpp"
#include "report/report.hpp"

namespace scalelab {
namespace {

std::string csv_text(std::string text) {
  // A spreadsheet would run such a cell as a formula; the apostrophe keeps it text.
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first != std::string::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos &&
      !parse_real(text)) {
    text.insert(0, "'");
  }
  // Semicolons and tabs too, since they separate cells in some locales.
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::vector<std::string> quoted(cells.size());
  std::ranges::transform(cells, quoted.begin(), csv_text);
  return join(quoted, ",") + "\n";
}

std::vector<Field> csv_fields(const Curve& curve, const Point& point,
                              const std::set<std::string>& further_keys) {
  std::vector<Field> fields = point_fields(curve, point);
  fields.push_back({"warnings", join(warning_names(all_warnings(curve, point)), " ")});
  for (const std::string& key : further_keys) {
    if (std::ranges::count(fields, key, &Field::name) > 0) continue;
    Field& field = fields.emplace_back(Field{key});
    if (curve.swept.has(key)) field.value = curve.swept.all().at(key);
    if (point.accuracy.contains(key)) field.value = point.accuracy.at(key);
  }
  for (Field& field : derived_fields(curve, point)) {
    if (!further_keys.contains(field.name)) fields.push_back(std::move(field));
  }
  return fields;
}

}  // namespace

std::string fields_as_csv(const std::vector<std::vector<Field>>& rows) {
  std::vector<std::string> cells;
  for (const Field& field : rows.at(0)) cells.push_back(field.name);
  std::string text = csv_line(cells);
  for (const std::vector<Field>& row : rows) {
    cells.clear();
    for (const Field& field : row) cells.push_back(field.value ? to_text(*field.value) : "");
    text += csv_line(cells);
  }
  return text;
}

std::string csv_report(const Analysis& analysis) {
  std::set<std::string> further_keys;
  for (const Curve& curve : analysis.curves) {
    for (const auto& entry : curve.swept.all()) further_keys.insert(entry.first);
    for (const Point& point : curve.points) {
      for (const auto& entry : point.accuracy) further_keys.insert(entry.first);
    }
  }
  std::vector<std::vector<Field>> rows;
  for (const Curve& curve : analysis.curves) {
    for (const Point& point : curve.points) rows.push_back(csv_fields(curve, point, further_keys));
  }
  return fields_as_csv(rows);
}

}  // namespace scalelab

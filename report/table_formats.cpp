// The tables as plain text and as Markdown.

#include <fmt/format.h>

#include <cctype>

#include "core/text.hpp"
#include "report/report.hpp"
#include "report/tables.hpp"

namespace scalelab {
namespace {

using Escape = std::string (*)(std::string_view);
using Cells = std::vector<std::string>;

std::size_t characters_in(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; });
}

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char c : one_line(text)) {
    if (std::string_view("\\`*_[]<>|&#~$!").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

/// The heading row and the body, escaped and padded to each column's width.
std::vector<Cells> aligned_rows(const Table& table, Escape escape) {
  std::vector<Cells> rows{{}};
  for (const Table::Column& column : table.columns) rows[0].push_back(column.heading);
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    std::size_t width = 0;
    for (Cells& row : rows) width = std::max(width, characters_in(row[column] = escape(row[column])));
    for (Cells& row : rows) {
      std::string& cell = row[column];
      cell.insert(table.columns[column].is_text ? cell.size() : 0, width - characters_in(cell), ' ');
    }
  }
  return rows;
}

std::string as_text(const Table& table) {
  const std::string title = one_line(table.title);
  std::string text = fmt::format("{}\n{}\n", title, std::string(characters_in(title), '='));
  for (const std::string& line : table.preamble) text += one_line(line) + "\n";
  text += "\n";
  for (const Cells& row : aligned_rows(table, one_line)) {
    const std::string line = "  " + join(row, "  ");
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  if (!table.footnotes.empty()) text += "\n";
  for (const std::string& note : table.footnotes) text += fmt::format("  {}\n", one_line(note));
  return text;
}

std::string as_markdown(const Table& table) {
  std::string text = fmt::format("## {}\n\n", markdown_text(table.title));
  for (const std::string& line : table.preamble) text += markdown_text(line) + "\n\n";
  std::vector<Cells> rows = aligned_rows(table, markdown_text);
  Cells rule;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const std::string dashes(characters_in(rows[0][column]) - 1, '-');
    rule.push_back(table.columns[column].is_text ? ":" + dashes : dashes + ":");
  }
  rows.insert(rows.begin() + 1, rule);
  for (const Cells& row : rows) text += fmt::format("| {} |\n", join(row, " | "));
  for (const std::string& note : table.footnotes) text += fmt::format("\n{}\n", markdown_text(note));
  return text;
}

std::string each_table(const Analysis& analysis, std::string (*format)(const Table&)) {
  std::vector<std::string> parts;
  for (const Table& table : make_tables(analysis)) parts.push_back(format(table));
  return join(parts, "\n");
}

}  // namespace

std::string text_report(const Analysis& analysis) { return each_table(analysis, as_text); }

std::string markdown_report(const Analysis& analysis) { return each_table(analysis, as_markdown); }

}  // namespace scalelab

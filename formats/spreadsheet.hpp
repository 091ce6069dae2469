#pragma once

#include <optional>
#include <string_view>

#include "model/timing_table.hpp"

// What spreadsheets put into any table, whether of bodies or of timings.

namespace scalelab {

enum class DecimalMark { unknown, point, comma };

/// A number, before its neighbours have settled whether 1,234 is about one or about a thousand.
struct Digits {
  /// The readings with either decimal mark. They differ only for such a number.
  PrintedNumber with_point;
  PrintedNumber with_comma;
  /// What this number proves of its writer, as 62,5 and 1,234,567 do.
  DecimalMark proves = DecimalMark::unknown;

  bool is_ambiguous() const { return with_point.value != with_comma.value; }
  PrintedNumber read_with(DecimalMark mark) const {
    return mark == DecimalMark::comma ? with_comma : with_point;
  }
};

/// Digits without a sign, with a decimal point or comma and any marks of thousands, times 10 to `exponent`.
std::optional<Digits> read_digits(std::string_view digits, std::optional<Index> exponent = {});

/// #N/A, #DIV/0! and their like: a value that is missing, and no comment.
bool starts_with_spreadsheet_error(std::string_view text);
/// The first cell of a row that adds up those above it.
bool is_label_of_totals(std::string_view cell);

}  // namespace scalelab

#include "formats/key_text.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "core/text.hpp"

namespace scalelab {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

std::vector<std::string_view> key_words(std::string_view line) {
  const std::string_view text = trim(line);
  if (text.starts_with('%') || text.starts_with('!')) return {};
  return split(text.substr(0, std::min(text.find('#'), text.find("//"))), " \t,;\"'[]");
}

/// A first key with a typing error must be refused, and not taken for a title.
bool looks_like_a_key(std::string_view word) {
  const auto is_digit = [](char c) { return decimal_digits.find(c) != std::string_view::npos; };
  return is_digit(word.front()) || 2 * std::ranges::count_if(word, is_digit) >= std::ssize(word) ||
         parse_real(word).has_value();
}

/// The digits of a number such as 1.50e3, from the first to the last that is not 0.
std::string significant_digits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eEdD")));
  std::erase_if(digits, [](char c) { return decimal_digits.find(c) == std::string_view::npos; });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

}  // namespace

bool KeyText::advance() {
  if (++word_ < words_.size()) return true;
  word_ = 0;
  while (const auto line = lines_.next()) {
    words_ = key_words(*line);
    if (words_.empty() || (first_line_words_ == 0 && !looks_like_a_key(words_.front()))) continue;
    // A second column would be an index or a value, and 1,024 would be two keys.
    const Index most_words = std::max<Index>(first_line_words_, std::ssize(words_));
    if (first_line_words_ > 0 && most_words > 1) {
      lines_.refuse(fmt::format(
          "{} has {} fields; write one number on each line, without thousands separators, or all on one line",
          words_.size() > 1 ? "it" : "the line of numbers before it", most_words));
    }
    first_line_words_ = most_words;
    return true;
  }
  words_.clear();
  return false;
}

std::uint64_t KeyText::key() const {
  const std::string_view word = words_[word_];
  std::string_view digits = word.substr(word.starts_with('+') ? 1 : 0);
  const bool is_hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  if (is_hexadecimal) digits.remove_prefix(2);
  std::uint64_t key = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, key, is_hexadecimal ? 16 : 10);
  if (end != last || error == std::errc::invalid_argument) return key_in_real_notation(word);
  if (error != std::errc{}) lines_.refuse(fmt::format("{:.40} is above 2^64 - 1", word));
  return key;
}

/// Below 2^53 a whole number survives the double, and the comparison of digits proves that it was one.
std::uint64_t KeyText::key_in_real_notation(std::string_view word) const {
  const double value = lines_.number(word);
  if (value < 0) lines_.refuse(fmt::format("{:.40} is negative", word));
  if (value >= 0x1p53) {
    lines_.refuse(
        fmt::format("{:.40} may have been rounded; write numbers from 2^53 up as plain digits", word));
  }
  const auto key = static_cast<std::uint64_t>(value);
  if (value != std::floor(value) || significant_digits(word) != significant_digits(std::to_string(key))) {
    lines_.refuse(fmt::format("{:.40} is not a whole number", word));
  }
  return key;
}

}  // namespace scalelab

#include "analysis/units.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"

namespace scalelab {
namespace {

/// Without case, spaces, hyphens or a plural: "Atom steps" and "atom-step" are one thing.
std::string plain_name(std::string_view name) {
  std::string plain = lower_case(name);
  std::erase_if(plain, [](char c) { return c == ' ' || c == '-' || c == '_'; });
  if (plain.ends_with("ies")) plain.replace(plain.size() - 3, 3, "y");
  if (plain.size() > 2 && plain.ends_with('s')) plain.pop_back();
  return plain == "timestep" ? "step" : plain;
}

/// The name as it stands, and with its first letter taken for a prefix. Nobody counts work in thousandths.
std::map<std::string, double> readings_of(std::string_view name) {
  static const std::map<char, double> prefixes{{'k', 1e3},  {'m', 1e6},  {'g', 1e9},
                                               {'t', 1e12}, {'p', 1e15}, {'e', 1e18}};
  const std::string plain = plain_name(name);
  std::map<std::string, double> readings{{plain, 1.0}};
  if (plain.size() > 1 && prefixes.contains(plain[0])) readings[plain.substr(1)] = prefixes.at(plain[0]);
  return readings;
}

std::optional<double> simulated_seconds_in(std::string_view unit) {
  const std::string name = lower_case(trim(unit));
  if (name == "fs") return 1e-15;
  if (name == "ps") return 1e-12;
  return seconds_in_time_unit(name);
}

}  // namespace

std::optional<double> amount_conversion(std::string_view from, std::string_view to) {
  const auto from_seconds = simulated_seconds_in(from);
  const auto to_seconds = simulated_seconds_in(to);
  if (from_seconds && to_seconds) return *from_seconds / *to_seconds;
  if (from_seconds || to_seconds) return std::nullopt;
  const std::map<std::string, double> targets = readings_of(to);
  for (const auto& [name, factor] : readings_of(from)) {
    if (targets.contains(name)) return factor / targets.at(name);
  }
  return std::nullopt;
}

std::string without_resource(std::string_view unit) {
  const std::string lowered = lower_case(unit);
  for (const std::string resource : {"node", "core", "gpu", "rank", "thread"}) {
    for (const std::string& ending : {"/" + resource, " per " + resource}) {
      if (lowered.ends_with(ending)) return std::string(unit.substr(0, unit.size() - ending.size()));
    }
  }
  return std::string(unit);
}

std::optional<RateUnit> parse_rate_unit(std::string_view unit) {
  const std::string whole = without_resource(unit);
  if (lower_case(whole).ends_with("flops")) return RateUnit{whole.substr(0, whole.size() - 1)};
  const std::size_t slash = whole.rfind('/');
  const auto seconds =
      slash == std::string::npos ? std::nullopt : seconds_in_time_unit(whole.substr(slash + 1));
  if (!seconds) return std::nullopt;
  return RateUnit{std::string(trim(whole.substr(0, slash))), *seconds};
}

std::optional<double> rate_conversion(std::string_view from, std::string_view to) {
  if (from == to || plain_name(without_resource(from)) == plain_name(without_resource(to))) return 1;
  const auto source = parse_rate_unit(from);
  const auto target = parse_rate_unit(to);
  const auto factor = source && target ? amount_conversion(source->amount, target->amount) : std::nullopt;
  return factor ? std::optional(*factor * target->seconds / source->seconds) : std::nullopt;
}

std::string count_noun(CountUnit count_unit) {
  if (count_unit == CountUnit::gpus) return "GPU";
  const std::string plural = to_string(count_unit);
  return plural.substr(0, plural.size() - 1);
}

std::string count_heading(CountUnit count_unit) {
  std::string heading = count_noun(count_unit) + "s";
  heading[0] = static_cast<char>(std::toupper(heading[0]));
  return heading;
}

std::string Amount::text() const {
  const bool is_whole = value == std::floor(value) && value < 1e12;
  const bool drops_plural = value == 1 && (unit == "steps" || unit == "runs");
  return fmt::format("{}{}{}", is_whole ? with_commas(static_cast<Index>(value)) : fmt::format("{:g}", value),
                     unit.empty() ? "" : " ", drops_plural ? unit.substr(0, unit.size() - 1) : unit);
}

Amount parse_amount(std::string_view text) {
  std::string typed(trim(text));
  // A comma before exactly three digits groups them.
  for (std::size_t at = typed.find(','); at != std::string::npos; at = typed.find(',', at)) {
    const std::size_t end = std::min(typed.find_first_not_of("0123456789", at + 1), typed.size());
    const bool groups = end - at == 4 && !typed.starts_with("0,");
    typed.replace(at, 1, groups ? "" : ".");
  }
  Amount amount;
  const auto [rest, error] = std::from_chars(typed.data(), typed.data() + typed.size(), amount.value);
  amount.unit = trim(rest);
  if (error != std::errc{} || !(amount.value > 0) || !std::isfinite(amount.value) || amount.unit.empty() ||
      amount.unit.find_first_of("0123456789.") == 0) {
    throw InputError(
        fmt::format("'{}' is no amount: write a positive number and its unit, such as '500 ns', "
                    "'1e6 steps' or '1 run'",
                    text));
  }
  return amount;
}

}  // namespace scalelab

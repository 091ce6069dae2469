#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/index.hpp"

namespace scalelab {

/// `reals` are kept as text, such as "8,8,12.5". One number stands for all of them.
enum class OptionType { flag, integer, real, text, choice, path, paths, integers, reals };

/// One option of `run`, which is also a key of study files.
struct OptionSpec {
  std::string name;
  OptionType type = OptionType::flag;
  std::string help;
  /// As it would be typed. Empty when the option has no default, or one that depends on other things.
  std::string default_value;
  double min = 0;
  double max = std::numeric_limits<double>::max();
  std::vector<std::string> choices;
  /// How many values a list option takes.
  int arity = 1;

  bool is_list() const {
    return type == OptionType::paths || type == OptionType::integers || type == OptionType::reals;
  }
};

using OptionValue =
    std::variant<bool, Index, double, std::string, std::vector<Index>, std::vector<std::string>>;

/// Checks typed words against the option. The InputError's message leaves it to the caller to name the
/// option.
OptionValue parse_option(const OptionSpec& spec, const std::vector<std::string>& words);
/// As a person would type it; numbers survive the round trip.
std::string to_text(const OptionValue& value);

/// Parsed values by option name.
class Options {
 public:
  bool has(const std::string& name) const { return values_.contains(name); }
  void set(const std::string& name, OptionValue value) { values_[name] = std::move(value); }
  void erase(const std::string& name) { values_.erase(name); }
  const std::map<std::string, OptionValue>& all() const { return values_; }

  template <class T>
  std::optional<T> find(const std::string& name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? std::nullopt : std::optional<T>(std::get<T>(found->second));
  }
  bool flag(const std::string& name) const { return find<bool>(name).value_or(false); }
  Index integer(const std::string& name) const { return std::get<Index>(at(name)); }
  double real(const std::string& name) const { return std::get<double>(at(name)); }
  const std::string& text(const std::string& name) const { return std::get<std::string>(at(name)); }
  std::vector<double> reals(const std::string& name) const;
  /// The `--input` files; none when the input is generated.
  std::vector<std::string> inputs() const;

  Options with_defaults(const std::vector<OptionSpec>& specs) const;
  /// The words of a command line that parses to these values.
  std::vector<std::string> to_arguments() const;

  friend bool operator==(const Options&, const Options&) = default;

 private:
  const OptionValue& at(const std::string& name) const;

  std::map<std::string, OptionValue> values_;
};

}  // namespace scalelab

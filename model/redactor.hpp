#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/environment.hpp"

namespace scalelab {

struct Record;
struct Setting;

/// Takes out of text what must not be published. docs/privacy.md has the rules.
///
/// A secret is known by the name that it stands under, by its place in a URL, or by its look. It becomes ***,
/// there and wherever else the same redactor meets it afterwards.
class Redactor {
 public:
  /// `identities` are user names, accounts, mail addresses and private folders, beside the secrets. Each
  /// folder becomes $DIR1, $DIR2 and so on, so that paths which differ still do.
  enum class Scope { secrets, identities };

  explicit Redactor(Scope scope = Scope::secrets) : scope_(scope) {}

  /// Notes the secrets among the variables, and the user that they name.
  void learn(const Variables& variables);
  /// Notes the user whose home folder the path lies in.
  void learn_users(std::string_view path);

  std::string text(std::string_view raw);
  /// The value of an option, key or parameter of that name.
  std::string value(std::string_view name, std::string_view raw);
  /// A variable can hold anything, so its value stays only if it is of a kind that is known to be harmless.
  std::string variable(std::string_view name, std::string_view raw);
  /// A command's words, in which a value may follow its option.
  std::vector<std::string> words(const std::vector<std::string>& raw);
  /// A name that a user chose, such as a series'. It loses only what it gives away by itself, so that all
  /// records of a curve get the same.
  std::string label(std::string_view raw);

  /// Leaves alone the paths that no report prints, since launches and resuming need them.
  Record record(Record raw);
  /// A study or site file. Variables and shell lines can hold anything, so of those only the kinds that are
  /// known to be harmless stay.
  Setting settings(Setting raw);

 private:
  bool hides(std::string_view name, std::string_view value) const;
  std::string hide(std::string_view secret, std::string_view name = "");
  std::string shell_lines(std::string_view raw);
  std::string without_named_values(std::string_view raw);
  std::string without_urls_secrets(std::string_view raw);
  std::string without_private_paths(std::string_view raw);
  std::string without_known(std::string text) const;
  std::string public_path(std::string_view path);
  void redact(Setting& setting);
  void redact(Record& record);

  Scope scope_;
  std::set<std::string, std::less<>> known_;
  std::set<std::string, std::less<>> users_;
  std::map<std::string, std::size_t> folder_numbers_;
};

/// A record as it is stored: without its own secrets, or those of this process's variables and of `added`,
/// which a program may have printed.
Record without_secrets(const Record& record, const Variables& added = {});

}  // namespace scalelab

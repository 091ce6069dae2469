#include "study/program/placeholders.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace scalelab {

std::string fill_in(std::string_view text, const Placeholders& values) {
  std::string filled;
  while (!text.empty()) {
    if (!text.starts_with('{') || text.starts_with("{{")) {
      filled += text[0];
      text.remove_prefix(text.starts_with("{{") || text.starts_with("}}") ? 2 : 1);
      continue;
    }
    const std::size_t end = text.find('}');
    const std::string name(text.substr(1, end - 1));
    if (end == std::string_view::npos || !values.contains(name)) {
      std::vector<std::string> names;
      for (const auto& value : values) names.push_back(value.first);
      throw InputError(fmt::format(
          "there is no placeholder {{{:.40}}}; {}write {{{{ for a brace", name,
          names.empty() ? "" : fmt::format("did you mean {{{}}}? Otherwise ", nearest_word(name, names))));
    }
    filled += values.at(name);
    text.remove_prefix(end + 1);
  }
  return filled;
}

std::optional<std::string> try_fill_in(std::string_view text, const Placeholders& values) {
  try {
    return fill_in(text, values);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

ProgramInfo fill_in(ProgramInfo program, const Placeholders& values) {
  program.command_template = program.command;
  for (std::string& word : program.command) {
    word = fill_in(word, values);
    const bool is_program_path = &word == program.command.data() && word.find('/') != std::string::npos;
    if (is_program_path || word.starts_with("../")) word = resolve_path(word, program.workdir);
  }
  for (std::optional<OutputPattern>* output : {&program.metric, &program.result}) {
    if (*output) (*output)->file = fill_in((*output)->file, values);
  }
  return program;
}

}  // namespace scalelab

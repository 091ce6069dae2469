#include "tests/fuzz/readers.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace scalelab::fuzz {

const std::vector<Reader>& all_readers() {
  static const std::vector<Reader> readers = [] {
    std::vector<Reader> all;
    for (const auto& group : {data_readers(), report_readers(), study_readers(), output_readers()})
      all.insert(all.end(), group.begin(), group.end());
    return all;
  }();
  return readers;
}

const Reader& reader_named(std::string_view name) {
  const auto found = std::ranges::find(all_readers(), name, &Reader::name);
  if (found == all_readers().end()) throw std::invalid_argument(fmt::format("there is no reader '{}'", name));
  return *found;
}

std::optional<std::string> refusal_of(const Reader& reader, std::string_view bytes) {
  try {
    reader.read(bytes);
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    if (!reader.reads_output && dynamic_cast<const InputError*>(&error) == nullptr) throw;
    require(!trim(error.what()).empty(), "a refusal says why");
    return error.what();
  }
}

void require(bool holds, std::string_view promise) {
  if (!holds) throw std::logic_error(fmt::format("broken promise: {}", promise));
}

std::vector<std::string> parts_of(std::string_view bytes, std::size_t count) {
  std::vector<std::string> parts;
  while (parts.size() + 1 < count) {
    parts.emplace_back(bytes.substr(0, bytes.find('\f')));
    bytes.remove_prefix(std::min(bytes.size(), parts.back().size() + 1));
  }
  parts.emplace_back(bytes);
  return parts;
}

std::vector<std::string> lines_of(std::string_view bytes) {
  const std::vector<std::string_view> lines = split(bytes, "\n");
  return {lines.begin(), lines.end()};
}

}  // namespace scalelab::fuzz

// fuzz_readers --list                      prints the readers' names
// fuzz_readers --reader=NAME --seeds=DIR   writes that reader's seeds
// fuzz_readers --reader=NAME ...           is libFuzzer, which passes over options with two hyphens

#include <fmt/format.h>

#include <cstdlib>
#include <span>

#include "tests/fuzz/readers.hpp"

namespace {

const scalelab::fuzz::Reader* chosen_reader = nullptr;

std::optional<std::string> value_after(std::span<char*> words, std::string_view option) {
  for (const std::string_view word : words) {
    if (word.starts_with(option)) return std::string(word.substr(option.size()));
  }
  return std::nullopt;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's declarations.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  using namespace scalelab;
  const std::span<char*> words(*argv, *argc);
  if (value_after(words, "--list")) {
    for (const fuzz::Reader& reader : fuzz::all_readers()) fmt::print("{}\n", reader.name);
    std::exit(0);
  }
  chosen_reader = &fuzz::reader_named(value_after(words, "--reader=").value_or(""));
  if (const auto folder = value_after(words, "--seeds=")) {
    make_directories(*folder);
    for (const std::string& seed : chosen_reader->seeds)
      write_file_atomically(Path(*folder) / format_digest(digest_of(seed)), seed);
    std::exit(0);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  scalelab::fuzz::refusal_of(*chosen_reader, {reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)

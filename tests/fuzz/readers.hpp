#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/files.hpp"

// Every reader of outside input, as a function of bytes. libFuzzer and the mutation test call the same ones.

namespace scalelab::fuzz {

struct Reader {
  std::string name;
  /// Reads, and checks what the reader promises of its result.
  void (*read)(std::string_view bytes);
  /// Valid inputs, to start from.
  std::vector<std::string> seeds;
  /// What a launch or Slurm wrote is not the user's input: it is refused with any std::runtime_error.
  bool reads_output = false;
};

/// Arrays, bodies, atoms and keys.
std::vector<Reader> data_readers();
/// Timing tables, plans, machine files and records, and the report of them.
std::vector<Reader> report_readers();
/// Command lines, TOML, study and site files.
std::vector<Reader> study_readers();
/// What programs, launchers and Slurm write, and a study folder's own files.
std::vector<Reader> output_readers();

const std::vector<Reader>& all_readers();
const Reader& reader_named(std::string_view name);

/// The message with which the bytes are refused; nothing if they are read. Any exception is a fault.
std::optional<std::string> refusal_of(const Reader& reader, std::string_view bytes);

/// Throws a std::logic_error, which no reader may.
void require(bool holds, std::string_view promise);

/// Inputs of several parts have a form feed between them. Missing parts are empty, and the last has the rest.
std::vector<std::string> parts_of(std::string_view bytes, std::size_t count);
std::vector<std::string> lines_of(std::string_view bytes);

}  // namespace scalelab::fuzz

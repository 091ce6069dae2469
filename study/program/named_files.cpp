#include "study/program/named_files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "study/launch/process.hpp"

namespace scalelab {
namespace {

constexpr std::string_view digest_key_start = "digest of ";
/// Reading more before each launch would take long, and push other things out of the page cache.
constexpr std::uintmax_t most_bytes_digested = std::uintmax_t{256} << 20U;

std::string digest_or_stamp(const Path& path) {
  const std::uintmax_t bytes = std::filesystem::file_size(path);
  if (bytes <= most_bytes_digested) return format_digest(digest_of_file(path));
  const auto written = std::filesystem::last_write_time(path).time_since_epoch().count();
  return format_digest(digest_of(fmt::format("{} {}", bytes, written)));
}

/// Not /dev/stdout or a file of /proc or /sys, which hold something else at each look.
bool is_stored_file(const Path& path) {
  std::error_code ignored;
  const std::string name = path.string();
  return !name.starts_with("/dev/") && !name.starts_with("/proc/") && !name.starts_with("/sys/") &&
         std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), R_OK) == 0;
}

}  // namespace

FileDigests NamedFiles::of(const Record& request, const std::map<std::string, std::string>& environment) {
  FileDigests digests;
  if (!request.program) return digests;
  const ProgramInfo& program = *request.program;
  const auto search_path = environment.find("PATH");
  for (const std::string& word : program.command) {
    std::optional<Path> path = Path(program.workdir) / word;
    if (&word == program.command.data())
      path = search_path != environment.end() ? find_program(word, search_path->second) : find_program(word);
    const auto is_this_file = [&](const InputFile& input) {
      std::error_code ignored;
      return std::filesystem::equivalent(input.path, *path, ignored);
    };
    if (!path || !is_stored_file(*path) || std::ranges::any_of(request.inputs, is_this_file)) continue;
    if (!known_.contains(*path)) known_.emplace(*path, digest_or_stamp(*path));
    digests[word] = known_[*path];
  }
  return digests;
}

void note_named_files(const FileDigests& before, const FileDigests& after, Record& record) {
  for (const auto& [word, digest] : before) {
    if (after.contains(word) && after.at(word) == digest)
      record.details[std::string(digest_key_start) + word] = digest;
  }
}

std::vector<std::string> changed_since(const Record& record, const FileDigests& now) {
  std::vector<std::string> words;
  for (const auto& [word, digest] : now) {
    const auto noted = record.details.find(std::string(digest_key_start) + word);
    if (noted != record.details.end() && noted->second != digest) words.push_back(word);
  }
  return words;
}

void warn_of_mixed_files(const std::vector<Record*>& records) {
  std::map<std::string, FileDigests> first_seen;
  for (Record* record : records) {
    if (record->status != Status::ok || !record->study_case || !record->program) continue;
    FileDigests& of_curve = first_seen[curve_identity(*record->study_case)];
    for (const std::string& word : changed_since(*record, of_curve)) {
      record->warnings.push_back(
          {"mixed-builds", fmt::format("{} was not the same in all launches of this curve", word)});
    }
    for (const auto& [key, digest] : record->details) {
      if (key.starts_with(digest_key_start)) of_curve.emplace(key.substr(digest_key_start.size()), digest);
    }
  }
}

}  // namespace scalelab

#pragma once

#include <map>

#include "model/record.hpp"

// A curve's id covers only the files that move with the study. The others that a command names, such as a
// program on PATH, may differ on the next machine for good reason: they are noted in each record's details,
// and a change is warned of.

namespace scalelab {

/// By the word of the command that names the file.
using FileDigests = std::map<std::string, std::string>;

/// Remembers each file's digest, so that a study's cases can be asked about one after another.
class NamedFiles {
 public:
  /// `environment` is what the launch adds, which may hold a PATH.
  FileDigests of(const Record& request, const std::map<std::string, std::string>& environment);

 private:
  std::map<Path, std::string> known_;
};

/// Leaves out a file that changed during the launch, which is output.
void note_named_files(const FileDigests& before, const FileDigests& after, Record& record);

/// The words whose files are no longer as the record found them.
std::vector<std::string> changed_since(const Record& record, const FileDigests& now);

/// Warns in those records of one folder that found another file than the first of their curve did.
void warn_of_mixed_files(const std::vector<Record*>& records);

}  // namespace scalelab

#pragma once

#include <vector>

#include "core/files.hpp"

namespace scalelab {

/// A launch's own working folder, which starts as a likeness of the series' `workdir`: so the program finds
/// its input by the usual names, and overwrites neither the user's files nor another launch's.
/// Small files are copied. Large ones, programs, and whatever is beyond the limits are linked.
class RunFolder {
 public:
  /// Replaces what is at `path`. `left_out` are names in the workdir that must not be mistaken for output.
  RunFolder(Path path, const Path& workdir, const std::vector<Path>& left_out);

  /// Removes what is still as it was, leaving the launch's output. Returns the user's files that were
  /// changed through a link.
  std::vector<Path> tidy_up() const;

 private:
  struct Likeness {
    Path path;
    std::filesystem::file_time_type written;
  };

  void add_link(const Path& original, const Path& path);

  Path path_;
  std::vector<Likeness> files_;
  std::vector<Path> folders_;
};

}  // namespace scalelab

#pragma once

#include <vector>

#include "model/file_safety.hpp"
#include "model/record.hpp"

namespace scalelab {

/// A launch's own working folder, which starts as a copy of the series' `workdir`: so the program finds its
/// input by the usual names, and overwrites neither the user's files nor another launch's.
class RunFolder {
 public:
  /// Replaces what is at `path`. Throws an InputError if there is too much to copy, or no room for it.
  RunFolder(Path path, const ProgramInfo& program, const Path& study_root);

  /// The originals whose copies the launch read, as they were when they were copied. Linux tells of what is
  /// read on this node, and most file systems note it for all nodes.
  std::map<Path, FileStamp> originals_read() const;
  /// Whether that cannot miss this original being read on this node.
  bool is_watching(const Path& original) const;

  /// Removes what is still as it was, leaving the launch's output. Returns the user's files that were
  /// changed through a link.
  std::vector<Path> tidy_up() const;

 private:
  struct Member {
    Path path;
    std::optional<FileStamp> stamp;
    std::optional<FileStamp> original_stamp;
    bool is_link = false;
    /// Of inotify; negative where the user's watches have run out.
    int watch = -1;
  };

  Path path_;
  File events_;
  /// By the original's path.
  std::map<Path, Member> files_;
  std::vector<Path> folders_;
};

}  // namespace scalelab

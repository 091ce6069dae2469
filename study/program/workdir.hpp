#pragma once

#include <vector>

#include "model/record.hpp"

namespace scalelab {

/// One thing in a series' `workdir`, and what stands for it in a launch's folder.
struct WorkdirEntry {
  /// `behind_link` is a file in a linked folder, for which nothing needs to be made.
  enum class Kind { folder, copy, link, behind_link };

  Kind kind = Kind::copy;
  Path name;
  /// What a link points to.
  Path target;
};

/// What each launch is given, folders before their contents. Everything that can be written is copied,
/// through links too, unless the key `link` names it. Study folders are left out, and so is the file of the
/// metric, which must not be mistaken for output. `study_root` may be the workdir itself. Throws an
/// InputError if that is too much to copy.
std::vector<WorkdirEntry> list_workdir(const ProgramInfo& program, const Path& study_root);

/// Whether the key `link` names this entry of the workdir, or a folder above it.
bool is_linked(const ProgramInfo& program, const Path& name);

/// Its name there, if the file really lies in the folder, and is not just linked from it.
std::optional<Path> name_within(const Path& file, const Path& folder);

}  // namespace scalelab

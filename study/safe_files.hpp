#pragma once

#include "model/file_safety.hpp"
#include "study/folder/study_folder.hpp"

namespace scalelab {

/// Refuses, before anything is launched or written, a study that would overwrite one of its own inputs, a
/// file of the study folder or of the user's, or one case's output with another's; and one whose workdir is
/// too large to copy. `settings_files` are the study file and the site file.
void require_safe_files(const std::vector<Case>& cases, const StudyFolder& folder,
                        std::vector<FileUse> settings_files);

}  // namespace scalelab

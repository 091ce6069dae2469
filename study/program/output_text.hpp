#pragma once

#include <optional>
#include <string>

#include "model/file_safety.hpp"

// Reading what a program wrote, in bounded memory however much that is.

namespace scalelab {

/// A file from some byte on.
struct OutputText {
  Path file;
  Index start = 0;
};

/// The first group that took part in the last match. A match may be 100 kB long.
std::optional<std::string> last_capture(const std::string& pattern, const OutputText& text);

/// Why a pattern cannot be used, if it cannot.
std::optional<std::string> pattern_fault(const std::string& pattern);

/// A file that a launch is to write, as it was before the launch. It may lie outside the launch's own folder,
/// and hold an earlier launch's figure.
class AwaitedFile {
 public:
  explicit AwaitedFile(Path path);

  /// What has been written since: all of it, or what was appended. Nothing if it was not written.
  std::optional<OutputText> new_text() const;

 private:
  std::uint64_t digest_of_old_end() const;

  Path path_;
  std::optional<FileStamp> before_;
  std::uint64_t old_end_ = 0;
};

}  // namespace scalelab

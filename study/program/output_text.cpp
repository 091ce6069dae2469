#include "study/program/output_text.hpp"

#include <fmt/format.h>

#include <boost/regex.hpp>

namespace scalelab {
namespace {

constexpr Index window_bytes = Index{2} << 20;
constexpr Index longest_match_bytes = 100'000;

}  // namespace

std::optional<std::string> last_capture(const std::string& pattern, const OutputText& text) {
  const boost::regex expression(pattern);
  const File file(text.file, File::Mode::read);
  const Index size = file.size();
  std::string window;
  std::optional<std::string> capture;
  // From the end backwards. A window owns the matches that begin in it, and is read with a margin on either
  // side, so that none of those is cut.
  for (Index end = size; end > text.start && !capture; end -= window_bytes) {
    const Index begin = std::max(text.start, end - window_bytes);
    const Index first = std::max(text.start, begin - longest_match_bytes);
    window.resize(std::min(size, end + longest_match_bytes) - first);
    file.read_at(first, std::as_writable_bytes(std::span(window)));
    for (boost::sregex_iterator match(window.begin(), window.end(), expression, boost::match_not_dot_newline),
         none;
         match != none; ++match) {
      const Index at = first + ((*match)[0].first - window.begin());
      const auto group =
          std::find_if(match->begin() + 1, match->end(), [](const auto& part) { return part.matched; });
      if (at >= begin && at < end && group != match->end()) capture = group->str();
    }
  }
  return capture;
}

std::optional<std::string> pattern_fault(const std::string& pattern) {
  try {
    if (boost::regex(pattern).mark_count() > 0) return std::nullopt;
    return R"(the pattern needs brackets round the number, as in 'Time: (\S+)')";
  } catch (const boost::regex_error& error) {
    return fmt::format("the pattern is no regular expression: {}", error.what());
  }
}

AwaitedFile::AwaitedFile(Path path) : path_(std::move(path)), before_(stamp_of(path_)) {
  if (before_) old_end_ = digest_of_old_end();
}

std::uint64_t AwaitedFile::digest_of_old_end() const {
  std::string end(std::min(before_->bytes, longest_match_bytes), '\0');
  File(path_, File::Mode::read)
      .read_at(before_->bytes - std::ssize(end), std::as_writable_bytes(std::span(end)));
  return digest_of(end);
}

std::optional<OutputText> AwaitedFile::new_text() const {
  const std::optional<FileStamp> now = stamp_of(path_);
  if (!now || now == before_) return std::nullopt;
  const bool was_appended_to = before_ && now->bytes > before_->bytes && digest_of_old_end() == old_end_;
  return OutputText{path_, was_appended_to ? before_->bytes : 0};
}

}  // namespace scalelab

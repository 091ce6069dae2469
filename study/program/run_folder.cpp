#include "study/program/run_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/fs.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "study/program/workdir.hpp"

namespace scalelab {
namespace {

namespace fs = std::filesystem;

/// Copies are given this time of last access, so that any later one shows.
constexpr timespec never_read{1, 0};

/// A mapped file is never read, but it is closed.
constexpr std::uint32_t reading = IN_ACCESS | IN_CLOSE_NOWRITE;

void copy_or_clone(const Path& original, const Path& path) {
  // The kernel would otherwise write a large copy out while the launch is being timed.
  constexpr Index fewest_bytes_flushed = Index{1} << 20;
  const File source(original, File::Mode::read);
  File copy(path, File::Mode::create);
  if (::ioctl(copy.descriptor(), FICLONE, source.descriptor()) != 0) {
    std::error_code error;
    if (!fs::copy_file(original, path, fs::copy_options::overwrite_existing, error))
      throw InputError(
          fmt::format("cannot copy {} to {}: {}", original.string(), path.string(), error.message()));
    if (source.size() >= fewest_bytes_flushed) copy.flush();
  }
  struct stat status {};
  ::fstat(source.descriptor(), &status);
  ::fchmod(copy.descriptor(), status.st_mode & ACCESSPERMS);
  // File times tick coarsely, so a young file is dated back: written again at once, it still shows as
  // changed.
  timespec written = status.st_mtim;
  if (written.tv_sec > std::time(nullptr) - 2) written.tv_sec -= 2;
  ::futimens(copy.descriptor(), std::array{never_read, written}.data());
}

bool has_been_accessed(const Path& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && status.st_atim.tv_sec != never_read.tv_sec;
}

/// With no inotify to be had, a descriptor on which no watch can be added and nothing is ever read.
int open_events() {
  const int descriptor = ::inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  return descriptor >= 0 ? descriptor : ::open("/dev/null", O_RDONLY | O_CLOEXEC);
}

}  // namespace

RunFolder::RunFolder(Path path, const ProgramInfo& program, const Path& study_root,
                     const std::vector<Path>& named)
    : path_(std::move(path)), events_(open_events()) {
  using enum WorkdirEntry::Kind;
  fs::remove_all(path_);
  make_directories(path_);
  for (const WorkdirEntry& entry : list_workdir(program, study_root)) {
    const Path own = path_ / entry.name;
    const Path original = Path(program.workdir) / entry.name;
    if (entry.kind == folder) {
      make_directories(folders_.emplace_back(own));
    } else if (entry.kind == copy) {
      copy_or_clone(original, own);
      copies_[original] = watched(own, original, reading);
    } else {
      if (entry.kind == link) fs::create_symlink(entry.target, links_.emplace_back(own));
      linked_.push_back(original);
    }
  }
  // Only now has the copying stopped reading. A file that is written before it is read is output.
  for (const std::vector<Path>* originals : {&std::as_const(linked_), &named}) {
    for (const Path& original : *originals)
      exposed_[original] = watched(original, original, reading | IN_MODIFY);
  }
}

RunFolder::Member RunFolder::watched(Path path, const Path& original, std::uint32_t events) const {
  Member member{.stamp = stamp_of(path), .original_stamp = stamp_of(original)};
  if (member.stamp)
    member.watch = ::inotify_add_watch(events_.descriptor(), path.c_str(), events | IN_ONESHOT);
  member.path = std::move(path);
  return member;
}

std::map<Path, FileStamp> RunFolder::originals_read() {
  std::set<int> fired;
  bool has_lost_events = false;
  // Events of single files have no names, and so are all of one size.
  for (inotify_event event{}; ::read(events_.descriptor(), &event, sizeof event) > 0;) {
    if ((event.mask & reading) != 0) fired.insert(event.wd);
    has_lost_events = has_lost_events || (event.mask & IN_Q_OVERFLOW) != 0;
  }
  std::map<Path, FileStamp> read;
  for (const auto& [original, copy] : copies_) {
    const bool was_read = has_lost_events || fired.contains(copy.watch) ||
                          (copy.stamp == stamp_of(copy.path) && has_been_accessed(copy.path));
    if (copy.original_stamp && was_read) read[original] = *copy.original_stamp;
  }
  for (const auto& [original, file] : exposed_) {
    if (file.stamp && (fired.contains(file.watch) || (has_lost_events && file.stamp == stamp_of(original))))
      read[original] = *file.stamp;
  }
  return read;
}

bool RunFolder::is_watching(const Path& original) const {
  const auto& members = copies_.contains(original) ? copies_ : exposed_;
  const auto found = members.find(original);
  return found != members.end() && found->second.watch >= 0;
}

std::vector<Path> RunFolder::tidy_up() const {
  std::error_code ignored;
  for (const auto& [original, copy] : copies_) {
    if (stamp_of(copy.path) == copy.stamp) fs::remove(copy.path, ignored);
  }
  for (const Path& link : links_) {
    if (fs::is_symlink(link, ignored)) fs::remove(link, ignored);
  }
  std::vector<Path> changed_originals;
  std::ranges::copy_if(linked_, std::back_inserter(changed_originals), [&](const Path& original) {
    return stamp_of(original) != exposed_.at(original).stamp;
  });
  // The deepest first, and only those that are empty.
  std::for_each(folders_.rbegin(), folders_.rend(), [](const Path& folder) { ::rmdir(folder.c_str()); });
  ::rmdir(path_.c_str());
  return changed_originals;
}

}  // namespace scalelab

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

#include "core/error.hpp"
#include "study/program/workdir.hpp"

namespace scalelab {
namespace {

namespace fs = std::filesystem;

/// Copies are given this time of last access, so that any later one shows.
constexpr timespec never_read{1, 0};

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

RunFolder::RunFolder(Path path, const ProgramInfo& program, const Path& study_root)
    : path_(std::move(path)), events_(open_events()) {
  fs::remove_all(path_);
  make_directories(path_);
  for (const WorkdirEntry& entry : list_workdir(program, study_root)) {
    const Path own = path_ / entry.name;
    if (entry.kind == WorkdirEntry::Kind::folder) {
      make_directories(folders_.emplace_back(own));
      continue;
    }
    const Path original = Path(program.workdir) / entry.name;
    Member member{
        .path = own, .original_stamp = stamp_of(original), .is_link = entry.kind == WorkdirEntry::Kind::link};
    if (member.is_link) {
      fs::create_symlink(entry.target, own);
    } else {
      copy_or_clone(original, own);
    }
    member.stamp = stamp_of(own);
    // A mapped file is never read, but it is closed.
    if (member.stamp)
      member.watch =
          ::inotify_add_watch(events_.descriptor(), own.c_str(), IN_ACCESS | IN_CLOSE_NOWRITE | IN_ONESHOT);
    files_[original] = std::move(member);
  }
}

std::map<Path, FileStamp> RunFolder::originals_read() const {
  std::set<int> fired;
  bool has_lost_events = false;
  // Events of single files have no names, and so are all of one size.
  for (inotify_event event{}; ::read(events_.descriptor(), &event, sizeof event) > 0;) {
    if ((event.mask & (IN_ACCESS | IN_CLOSE_NOWRITE)) != 0) fired.insert(event.wd);
    has_lost_events = has_lost_events || (event.mask & IN_Q_OVERFLOW) != 0;
  }
  std::map<Path, FileStamp> read;
  for (const auto& [original, member] : files_) {
    const bool is_unchanged = member.stamp == stamp_of(member.path);
    if (member.is_link && !is_unchanged) continue;  // It is the launch's output.
    const bool is_same_copy = !member.is_link && is_unchanged;
    if (member.original_stamp &&
        (has_lost_events || fired.contains(member.watch) || (is_same_copy && has_been_accessed(member.path))))
      read[original] = *member.original_stamp;
  }
  return read;
}

bool RunFolder::is_watching(const Path& original) const {
  const auto found = files_.find(original);
  return found != files_.end() && found->second.watch >= 0;
}

std::vector<Path> RunFolder::tidy_up() const {
  std::vector<Path> changed_originals;
  std::error_code ignored;
  for (const auto& [original, member] : files_) {
    if (member.is_link && stamp_of(original) != member.original_stamp) changed_originals.push_back(original);
    if (member.is_link ? fs::is_symlink(member.path, ignored) : stamp_of(member.path) == member.stamp)
      fs::remove(member.path, ignored);
  }
  // The deepest first, and only those that are empty.
  std::for_each(folders_.rbegin(), folders_.rend(), [](const Path& folder) { ::rmdir(folder.c_str()); });
  ::rmdir(path_.c_str());
  return changed_originals;
}

}  // namespace scalelab

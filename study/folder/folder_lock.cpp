#include "study/folder/folder_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <thread>

#include "core/error.hpp"
#include "study/launch/keeper.hpp"

namespace scalelab {
namespace {

/// A lock on this byte belongs to the open file, which a forked keeper shares.
constexpr off_t in_use_byte = 0;
/// A lock on this one belongs to the process, and so tells a live sweep from what is left of a dead one.
constexpr off_t alive_byte = 1;

constexpr double longest_ending_seconds = 3 * Keeper::grace_period.count();

struct flock one_byte(off_t byte) {
  struct flock range {};
  range.l_type = F_WRLCK;
  range.l_whence = SEEK_SET;
  range.l_start = byte;
  range.l_len = 1;
  return range;
}

bool try_lock(const File& file, int command, off_t byte) {
  struct flock range = one_byte(byte);
  return ::fcntl(file.descriptor(), command, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool lock_within(double seconds, const File& file, off_t byte, const std::function<void()>& on_waiting) {
  if (try_lock(file, F_OFD_SETLK, byte)) return true;
  on_waiting();
  constexpr std::chrono::duration<double> pause{0.1};
  for (Index pauses = 0; static_cast<double>(pauses) * pause.count() < seconds; ++pauses) {
    std::this_thread::sleep_for(pause);
    if (try_lock(file, F_OFD_SETLK, byte)) return true;
  }
  return false;
}

}  // namespace

FolderLock::FolderLock(const Path& folder, const ProgressSink& tell)
    : file_(folder / ".lock", File::Mode::create) {
  const bool is_ours = try_lock(file_, F_SETLK, alive_byte) &&
                       lock_within(longest_ending_seconds, file_, in_use_byte,
                                   [&] { tell("Waiting for the launch of a killed sweep to end"); });
  if (!is_ours) {
    throw InputError(fmt::format("another sweep is writing to {}; wait for it, or choose another folder",
                                 folder.string()));
  }
}

bool FolderLock::is_held(const Path& folder) {
  if (!std::filesystem::exists(folder / ".lock")) return false;
  struct flock range = one_byte(in_use_byte);
  return ::fcntl(File(folder / ".lock", File::Mode::read).descriptor(), F_OFD_GETLK, &range) == 0 &&
         range.l_type != F_UNLCK;
}

CaseClaim::CaseClaim(const Path& folder, const std::string& id, double timeout_seconds,
                     const ProgressSink& tell)
    : file_(folder / ".claims", File::Mode::create) {
  // A byte for each case, at an offset that old NFS servers take too. Cases that share one only take turns.
  const auto byte = static_cast<off_t>(digest_of(id) % INT32_MAX);
  if (!lock_within(timeout_seconds + longest_ending_seconds, file_, byte,
                   [&] { tell("    waiting for another job that runs this case"); })) {
    throw std::runtime_error(fmt::format("another job holds {} beyond its timeout; end that job", id));
  }
}

}  // namespace scalelab

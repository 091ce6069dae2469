#include "study/program/run_folder.hpp"

#include <deque>

namespace scalelab {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_bytes_copied = std::uintmax_t{256} << 20U;
constexpr std::size_t most_entries_mirrored = 2000;

bool is_program(const fs::directory_entry& entry) {
  std::error_code ignored;
  return (entry.status(ignored).permissions() & fs::perms::owner_exec) != fs::perms::none;
}

bool is_study_folder(const Path& path) {
  std::error_code ignored;
  return fs::exists(path / "cases", ignored) && fs::exists(path / "records", ignored);
}

fs::file_time_type time_written(const Path& path) {
  std::error_code ignored;
  return fs::last_write_time(path, ignored);
}

}  // namespace

RunFolder::RunFolder(Path path, const Path& workdir, const std::vector<Path>& left_out)
    : path_(std::move(path)) {
  fs::remove_all(path_);
  make_directories(path_);
  const Path runs = fs::canonical(path_).parent_path();
  std::vector<std::pair<std::uintmax_t, Path>> plain_files;
  std::error_code ignored;
  for (std::deque<Path> waiting{Path()}; !waiting.empty(); waiting.pop_front()) {
    for (const fs::directory_entry& entry : fs::directory_iterator(workdir / waiting.front(), ignored)) {
      const Path name = waiting.front() / entry.path().filename();
      // A study folder, this one above all, holds no input.
      if (std::ranges::count(left_out, name) > 0 || is_study_folder(entry.path()) ||
          fs::equivalent(entry.path(), runs, ignored)) {
        continue;
      }
      const bool has_room = files_.size() + folders_.size() + plain_files.size() < most_entries_mirrored;
      const bool is_hidden = entry.path().filename().string().starts_with('.');
      if (entry.is_directory(ignored) && !entry.is_symlink(ignored) && !is_hidden && has_room) {
        make_directories(folders_.emplace_back(path_ / name));
        waiting.push_back(name);
      } else if (entry.is_regular_file(ignored) && !is_program(entry) && has_room) {
        plain_files.emplace_back(entry.file_size(ignored), name);
      } else {
        add_link(entry.path(), path_ / name);
      }
    }
  }

  std::ranges::sort(plain_files);
  std::uintmax_t bytes = 0;
  for (const auto& [size, name] : plain_files) {
    if ((bytes += size) > most_bytes_copied || !fs::copy_file(workdir / name, path_ / name, ignored)) {
      fs::remove(path_ / name);
      add_link(workdir / name, path_ / name);
      continue;
    }
    // Dated back, a copy that is written again at once still shows as changed.
    fs::last_write_time(path_ / name, time_written(workdir / name) - std::chrono::seconds(2), ignored);
    files_.push_back({path_ / name, time_written(path_ / name)});
  }
}

void RunFolder::add_link(const Path& original, const Path& path) {
  fs::create_symlink(original, path);
  files_.push_back({path, time_written(path)});
}

std::vector<Path> RunFolder::tidy_up() const {
  std::vector<Path> changed_originals;
  std::error_code ignored;
  for (const Likeness& file : files_) {
    const bool is_unchanged = time_written(file.path) == file.written;
    const bool is_link = fs::is_symlink(file.path, ignored);
    if (is_link && !is_unchanged && fs::is_regular_file(file.path, ignored))
      changed_originals.push_back(fs::read_symlink(file.path));
    if (is_link || is_unchanged) fs::remove(file.path, ignored);
  }
  // The deepest first, and only those that are empty.
  std::for_each(folders_.rbegin(), folders_.rend(), [&](const Path& folder) { fs::remove(folder, ignored); });
  fs::remove(path_, ignored);
  return changed_originals;
}

}  // namespace scalelab

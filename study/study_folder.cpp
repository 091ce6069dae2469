#include "study/study_folder.hpp"

#include <fmt/format.h>
#include <sys/file.h>

#include <set>

#include "core/error.hpp"

namespace scalelab {
namespace {

namespace fs = std::filesystem;

std::vector<Path> json_files_in(const Path& folder) {
  std::vector<Path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    // A copy made on a Mac has a hidden ._ twin of every file.
    if (entry.path().extension() == ".json" && !entry.path().filename().string().starts_with('.'))
      files.push_back(entry);
  }
  if (error) throw InputError(fmt::format("cannot read {}: {}", folder.string(), error.message()));
  std::ranges::sort(files);
  return files;
}

std::optional<Record> try_record(const Path& path) {
  try {
    return record_from_json(read_file(path));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

void StudyFolder::open_for_writing() {
  make_directories(root_ / "records");
  make_directories(root_ / "logs");
  lock_ = std::make_unique<File>(root_ / ".lock", File::Mode::create);
  // Any other error means that this file system has no locks, which is no reason to stop.
  if (::flock(lock_->descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(
        fmt::format("another sweep is writing to {}; wait for it, or choose another folder", root_.string()));
  }
}

void StudyFolder::save_study(const std::string& text) const {
  write_keeping_earlier(root_ / "study.toml", text);
}

int StudyFolder::set_aside_outdated(const std::vector<Case>& cases) const {
  const Path attic = root_ / "superseded";
  std::set<std::string> curves;
  for (const Case& item : cases) {
    curves.insert(item.request.study_case->curve_id);
    const Path kept = attic / record_path(item).filename();
    if (fs::exists(kept) && !fs::exists(record_path(item))) fs::rename(kept, record_path(item));
  }
  int moved = 0;
  for (const Path& path : json_files_in(root_ / "records")) {
    const auto record = try_record(path);
    if (!record || !record->study_case || curves.contains(record->study_case->curve_id)) continue;
    if (cases.empty() || record->study_case->study != cases[0].request.study_case->study) continue;
    make_directories(attic);
    fs::rename(path, unused_name(attic / path.filename()));
    ++moved;
  }
  return moved;
}

std::optional<Record> StudyFolder::find_record(const Case& item) const {
  return try_record(record_path(item));
}

void StudyFolder::store_record(const Case& item, const Record& record) const {
  const Path path = record_path(item);
  // What this version cannot read may be a newer one's work.
  if (fs::exists(path) && !try_record(path))
    fs::rename(path, unused_name(root_ / "logs" / (item.id + ".unreadable")));
  write_file_atomically(path, to_json(record));
}

StoredRecords load_records(const std::vector<Path>& paths) {
  StoredRecords stored;
  std::set<Path> seen;
  for (const Path& path : paths) {
    if (!fs::exists(path)) throw InputError(fmt::format("there is no file or folder {}", path.string()));
    const Path folder = fs::is_directory(path / "records") ? path / "records" : path;
    for (const Path& file : fs::is_directory(folder) ? json_files_in(folder) : std::vector{path}) {
      const Path real = fs::weakly_canonical(file);
      if (!seen.insert(real).second) continue;
      const Path parent = real.parent_path();
      try {
        stored.records.emplace_back(record_from_json(read_file(file)),
                                    parent.filename() == "records" ? parent.parent_path() : parent);
      } catch (const InputError& error) {
        stored.complaints.push_back(fmt::format("{}: {}", file.string(), error.what()));
      }
    }
  }
  return stored;
}

}  // namespace scalelab

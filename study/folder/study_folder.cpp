#include "study/folder/study_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <future>
#include <set>

#include "core/error.hpp"
#include "model/json.hpp"
#include "study/program/agreement.hpp"
#include "study/program/named_files.hpp"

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

std::vector<Path> record_files_under(const Path& path) {
  if (!fs::is_directory(path)) return {path};
  if (!fs::is_directory(path / "records")) return json_files_in(path);
  std::vector<Path> files = json_files_in(path / "records");
  if (!fs::is_directory(path / "cases")) return files;
  for (const Path& request : json_files_in(path / "cases")) {
    if (!fs::exists(path / "records" / request.filename())) files.push_back(request);
  }
  return files;
}

std::optional<Record> try_record(const Path& path) {
  try {
    return record_from_json(read_file(path));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// Each file's record, or what is wrong with it. Parsing is most of a large report's time, so threads share
/// it.
std::vector<std::variant<std::string, Record>> read_records(const std::vector<Path>& files) {
  std::vector<std::variant<std::string, Record>> outcomes(files.size());
  const auto read_share = [&](std::size_t first, std::size_t stride) {
    for (std::size_t i = first; i < files.size(); i += stride) {
      try {
        outcomes[i] = record_from_json(read_file(files[i]));
      } catch (const InputError& error) {
        outcomes[i] = fmt::format("{}: {}", files[i].string(), error.what());
      }
    }
  };
  constexpr std::size_t most_threads = 4;
  const std::size_t threads = std::min(most_threads, 1 + files.size() / 200);
  std::vector<std::future<void>> others;
  for (std::size_t first = 1; first < threads; ++first)
    others.push_back(std::async(read_share, first, threads));
  read_share(0, threads);
  for (std::future<void>& other : others) other.get();
  return outcomes;
}

void refuse_newer_schema(const Path& path) {
  if (try_record(path) || ::access(path.c_str(), R_OK) != 0 || !fs::is_regular_file(path)) return;
  const Json json = parse_json(read_file(path));
  if (!json.contains("schema") || !json["schema"].is_number_integer() || json["schema"] <= record_schema)
    return;
  throw InputError(
      fmt::format("{} has schema {}, and this version of scalelab writes schema {}; use a later version, or "
                  "another folder",
                  path.string(), json["schema"].dump(), record_schema));
}

/// What a killed writer left. A young one may be a running job's.
void remove_stale_partials(const Path& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const Path name = entry.path().filename();
    if (name.string().starts_with('.') && name.extension() == ".partial" &&
        entry.last_write_time(ignored) < fs::file_time_type::clock::now() - std::chrono::hours(1)) {
      fs::remove(entry, ignored);
    }
  }
}

/// Keeps the point in its table: without it, the next count could pass for the baseline.
std::optional<Record> stand_in_for(const Path& unreadable) {
  if (unreadable.parent_path().filename() != "records") return std::nullopt;
  auto request = try_record(unreadable.parent_path().parent_path() / "cases" / unreadable.filename());
  if (!request) return std::nullopt;
  request->status = Status::failed;
  request->reason = "its record cannot be read";
  return request;
}

}  // namespace

std::vector<Path> StudyFolder::machine_files() const {
  std::vector<Path> files;
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(root_, no_folder)) {
    if (entry.path().filename().string().starts_with("machine") && entry.path().extension() == ".toml")
      files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

void StudyFolder::open_for_writing(const ProgressSink& tell) {
  for (const Path& folder : {root_, root_ / "cases", root_ / "records", root_ / "logs"}) {
    make_directories(folder);
    if (::access(folder.c_str(), W_OK | X_OK) != 0) {
      throw InputError(fmt::format("cannot write in {}: {}; choose another folder with --out",
                                   folder.string(), std::strerror(errno)));
    }
  }
  lock_ = std::make_unique<FolderLock>(root_, tell);
  for (const char* name : {"records", "cases"})
    std::ranges::for_each(json_files_in(root_ / name), refuse_newer_schema);
  for (const char* name : {"cases", "records", "logs", "report"}) remove_stale_partials(root_ / name);
  require_room();
}

void StudyFolder::require_room() const {
  // Trying is the only test that quotas and network file systems answer truly.
  constexpr std::size_t room_for_a_record = 64 << 10;
  const Path trial = partial_path(root_ / "logs" / "room");
  try {
    File file(trial, File::Mode::create);
    file.write_at(0, std::vector<std::byte>(room_for_a_record));
    file.flush();
  } catch (const InputError& error) {
    ::unlink(trial.c_str());
    const std::string_view message = error.what();
    throw InputError(fmt::format("cannot write in {}{}; make room, and the same command goes on from here",
                                 as_typed_.string(), message.substr(message.rfind(':'))));
  }
  ::unlink(trial.c_str());
}

void StudyFolder::save(const std::string& file_name, const std::string& text) const {
  write_keeping_earlier(root_ / file_name, text);
}

void StudyFolder::store_requests(const std::vector<Case>& cases) const {
  for (const Case& item : cases) {
    Record request = item.request;
    request.status = Status::pending;
    const Path path = request_path(item.info().id);
    const std::string text = to_json(request);
    if (!fs::exists(path) || read_file(path) != text) write_file_atomically(path, text);
  }
}

std::optional<Record> StudyFolder::find_request(const std::string& id) const {
  return try_record(request_path(id));
}

std::vector<Record> StudyFolder::requests() const {
  std::vector<Record> requests;
  if (!fs::is_directory(root_ / "cases")) return requests;
  for (const Path& path : json_files_in(root_ / "cases")) {
    if (auto request = try_record(path); request && request->study_case)
      requests.push_back(std::move(*request));
  }
  std::ranges::stable_sort(requests, {}, [](const Record& request) {
    return std::tuple(request.study_case->order, request.ranks, request.threads, request.study_case->launch);
  });
  return requests;
}

int StudyFolder::set_aside_outdated(const std::vector<Case>& cases) const {
  const Path attic = root_ / "superseded";
  std::set<std::string> ids;
  std::set<std::string> curves;
  std::set<std::tuple<std::string, int, int, std::string>> points;
  for (const Case& item : cases) {
    ids.insert(item.info().id);
    curves.insert(item.info().curve_id);
    points.emplace(item.info().curve_id, item.request.ranks, item.request.threads, item.request.title);
    const Path path = record_path(item.info().id);
    if (fs::exists(attic / path.filename()) && !fs::exists(path)) fs::rename(attic / path.filename(), path);
  }
  const auto is_of_this_study = [&](const Record& record) {
    return !cases.empty() && record.study_case->study == cases[0].info().study;
  };
  for (const Record& request : requests()) {
    if (is_of_this_study(request) && !ids.contains(request.study_case->id))
      fs::remove(request_path(request.study_case->id));
  }

  int moved = 0;
  for (const Path& path : json_files_in(root_ / "records")) {
    const auto record = try_record(path);
    if (!record || !record->study_case || !is_of_this_study(*record)) continue;
    // A count that was dropped stays on its curve, unless values of per_count, which may have changed, go
    // with it.
    const std::string& curve = record->study_case->curve_id;
    const bool has_own_values = record->program && !record->title.empty();
    if (has_own_values ? points.contains({curve, record->ranks, record->threads, record->title})
                       : curves.contains(curve))
      continue;
    make_directories(attic);
    fs::rename(path, unused_name(attic / path.filename()));
    ++moved;
  }
  return moved;
}

std::optional<Record> StudyFolder::find_record(const std::string& id) const {
  return try_record(record_path(id));
}

bool StudyFolder::is_done(const std::string& id) const {
  const auto record = find_record(id);
  return record && record->status == Status::ok;
}

void StudyFolder::set_aside_if_damaged(const std::string& id, const ProgressSink& tell) const {
  const Path path = record_path(id);
  if (!fs::exists(path)) return;
  refuse_newer_schema(path);
  try {
    record_from_json(read_file(path));
  } catch (const InputError& error) {
    const Path kept = unused_name(root_ / "logs" / (id + ".unreadable"));
    fs::rename(path, kept);
    tell(fmt::format("warning: {} is damaged ({}), and has been moved to {}",
                     (as_typed_ / "records" / path.filename()).string(), error.what(),
                     (as_typed_ / "logs" / kept.filename()).string()));
  }
}

void StudyFolder::store_record(const Record& record) const {
  const std::string& id = record.study_case->id;
  if (!is_done(id)) write_file_atomically(record_path(id), to_json(record));
}

StoredRecords load_records(const std::vector<Path>& paths) {
  std::vector<Path> files;
  std::set<Path> seen;
  for (const Path& path : paths) {
    if (!fs::exists(path)) throw InputError(fmt::format("there is no file or folder {}", path.string()));
    for (const Path& file : record_files_under(path)) {
      if (seen.insert(fs::weakly_canonical(file)).second) files.push_back(file);
    }
  }
  StoredRecords stored;
  std::vector<std::variant<std::string, Record>> outcomes = read_records(files);
  stored.records.reserve(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Path real = fs::weakly_canonical(files[i]);
    const Path parent = real.parent_path();
    if (const auto* complaint = std::get_if<std::string>(&outcomes[i])) {
      stored.complaints.push_back(*complaint);
      if (auto stand_in = stand_in_for(real))
        stored.records.emplace_back(std::move(*stand_in), parent.parent_path());
      continue;
    }
    const bool is_in_study = parent.filename() == "records" || parent.filename() == "cases";
    stored.records.emplace_back(std::move(std::get<Record>(outcomes[i])),
                                is_in_study ? parent.parent_path() : parent);
  }
  if (stored.complaints.size() == files.size()) stored.records.clear();  // Stand-ins alone report nothing.
  std::map<Path, std::vector<Record*>> by_folder;
  for (auto& [record, folder] : stored.records) by_folder[folder].push_back(&record);
  for (const auto& entry : by_folder) {
    check_agreement(entry.second);
    warn_of_mixed_files(entry.second);
  }
  return stored;
}

}  // namespace scalelab

#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "study/cases.hpp"

namespace scalelab {

/// study.toml, records/, logs/ and report/. Constructing one touches nothing.
class StudyFolder {
 public:
  explicit StudyFolder(Path root) : root_(std::move(root)) {}

  const Path& root() const { return root_; }
  Path report_folder() const { return root_ / "report"; }
  Path log_path(const Case& item) const { return root_ / "logs" / (item.id + ".log"); }
  /// Where a launch leaves its record, until the sweep has verified it.
  Path unverified_path(const Case& item) const { return root_ / "logs" / (item.id + ".unverified"); }

  /// Makes the folders, and refuses if another sweep is writing here.
  void open_for_writing();
  /// An earlier, different study.toml is kept as study.1.toml, study.2.toml and so on.
  void save_study(const std::string& text) const;

  /// Moves the records of curves that this study no longer has to superseded/, and brings back those of
  /// cases that it has again. Returns how many left.
  int set_aside_outdated(const std::vector<Case>& cases) const;

  /// Nothing if there is none, or if it is damaged.
  std::optional<Record> find_record(const Case& item) const;
  void store_record(const Case& item, const Record& record) const;

 private:
  Path record_path(const Case& item) const { return root_ / "records" / (item.id + ".json"); }

  Path root_;
  std::unique_ptr<File> lock_;
};

struct StoredRecords {
  /// A record, with the folder that it was found in.
  std::vector<std::pair<Record, Path>> records;
  /// One message for each file that could not be read.
  std::vector<std::string> complaints;
};

/// Each path is a study folder, a folder of records, or one record. A file reached twice counts once.
StoredRecords load_records(const std::vector<Path>& paths);

}  // namespace scalelab

#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <vector>

#include "core/error.hpp"
#include "core/files.hpp"

namespace scalelab::test {

/// A path in a folder that is removed when the process ends. Under MPI, see `shared_path`.
Path scratch_path(const std::string& name);
Path scratch_file(const std::string& name, std::string_view content);

/// A file under SCALELAB_REFERENCE_DATA; nothing when that is not set, and the test is then listed as
/// skipped.
std::optional<Path> reference_file(const std::string& relative_path);
inline constexpr const char* no_reference_data = "SCALELAB_REFERENCE_DATA does not name the reference data";

/// A small array, row by row.
struct Matrix {
  Index rows = 0;
  Index columns = 0;
  std::vector<double> values;

  double& at(Index row, Index column) { return values.at(row * columns + column); }
  double at(Index row, Index column) const { return values.at(row * columns + column); }
};

/// Entries uniform in [-1, 1) that float holds exactly.
Matrix random_matrix(Index rows, Index columns, Index seed);
Matrix read_matrix(const Path& path);
void write_npy(const Path& path, const Matrix& matrix);

/// Matches a function that throws an InputError whose message holds `text`.
inline auto refuses_with(const std::string& text) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(text));
}

}  // namespace scalelab::test

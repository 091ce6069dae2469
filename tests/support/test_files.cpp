#include "tests/support/test_files.hpp"

#include <fmt/format.h>
#include <cstdlib>
#include <fstream>

#include "core/random.hpp"
#include "formats/npy.hpp"

namespace scalelab::test {
namespace {

struct ScratchFolder {
  std::string path = std::filesystem::temp_directory_path() / "scalelab-test-XXXXXX";

  ScratchFolder() {
    if (::mkdtemp(path.data()) == nullptr) throw std::runtime_error("cannot make " + path);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
};

}  // namespace

Path scratch_path(const std::string& name) {
  static const ScratchFolder folder;
  return Path(folder.path) / name;
}

Path scratch_file(const std::string& name, std::string_view content) {
  Path path = scratch_path(name);
  make_directories(path.parent_path());
  std::filesystem::remove(path);  // Emptying it instead would make ext4 wait for the disk.
  File(path, File::Mode::create).write_at(0, std::as_bytes(std::span(content)));
  return path;
}

std::optional<Path> reference_file(const std::string& relative_path) {
  const char* folder = std::getenv("SCALELAB_REFERENCE_DATA");
  if (folder != nullptr) return Path(folder) / relative_path;
  // CTest would show the whole program as passed.
  if (const char* list = std::getenv("SCALELAB_SKIP_LIST")) {
    const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
    std::ofstream(list, std::ios::app)
        << fmt::format("{}.{}: {}\n", test.test_suite_name(), test.name(), no_reference_data);
  }
  return std::nullopt;
}

Matrix random_matrix(Index rows, Index columns, Index seed) {
  Matrix matrix{rows, columns, std::vector<double>(rows * columns)};
  const RandomStream random(seed, 99);
  for (Index i = 0; i < rows * columns; ++i) matrix.values[i] = static_cast<float>(random.centred(i));
  return matrix;
}

Matrix read_matrix(const Path& path) {
  const auto file = open_array(path);
  Matrix matrix{file->rows(), file->columns(), std::vector<double>(file->rows() * file->columns())};
  file->read({{0, matrix.rows}, {0, matrix.columns}}, matrix.values);
  return matrix;
}

void write_npy(const Path& path, const Matrix& matrix) {
  File file(path, File::Mode::create);
  const NpyLayout<double> layout(matrix.rows, matrix.columns);
  layout.write_header(file);
  layout.write_block(file, {{0, matrix.rows}, {0, matrix.columns}}, matrix.values);
}

}  // namespace scalelab::test

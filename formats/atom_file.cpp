#include "formats/atom_file.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/lammps_data.hpp"
#include "formats/npy.hpp"
#include "formats/text_lines.hpp"
#include "formats/xyz.hpp"

namespace scalelab {
namespace {

bool is_xyz(const Path& path) {
  if (is_npy(path)) {
    throw InputError(fmt::format("{} is a .npy file; atoms are read from LAMMPS data or XYZ", path.string()));
  }
  const std::string ending = lower_case(path.extension().string());
  if (ending == ".xyz" || ending == ".extxyz") return true;
  if (ending == ".data" || ending == ".lmp") return false;
  TextLines lines(path);
  while (const auto line = lines.next()) {
    if (!trim(*line).empty()) return parse_integer(trim(*line)).has_value();
  }
  return false;
}

}  // namespace

AtomFileHeader read_atom_header(const Path& path) {
  return is_xyz(path) ? read_xyz_header(path) : read_lammps_header(path);
}

AtomRows read_atoms(const Path& path, Range rows) {
  return is_xyz(path) ? read_xyz_atoms(path, rows) : read_lammps_atoms(path, rows);
}

}  // namespace scalelab

#pragma once

#include "formats/atom_file.hpp"

// LAMMPS data files of the atomic style. Ids may have gaps and come in any order; image flags are ignored.

namespace scalelab {

AtomFileHeader read_lammps_header(const Path& path);
AtomRows read_lammps_atoms(const Path& path, Range rows);

}  // namespace scalelab

#pragma once

#include "formats/atom_file.hpp"

// XYZ files of one frame. The comment line may give the box, as extended XYZ's Lattice="..." or as
// "cell: a b c", and the columns of positions and velocities as Properties=...

namespace scalelab {

AtomFileHeader read_xyz_header(const Path& path);
AtomRows read_xyz_atoms(const Path& path, Range rows);

}  // namespace scalelab

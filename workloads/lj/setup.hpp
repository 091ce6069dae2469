#pragma once

#include <optional>
#include <string>

#include "core/precision.hpp"
#include "formats/atom_file.hpp"

namespace scalelab::lj {

/// The unit of time, sigma sqrt(mass / epsilon), for sigma = 0.3405 nm, epsilon = 119.8 K and 39.948 u.
inline constexpr double argon_picoseconds = 2.156;

/// A problem, in reduced units: sigma = epsilon = mass = 1.
struct Setup {
  Index atoms = 0;
  PeriodicBox box;
  double cutoff = 0;
  double skin = 0;
  double dt = 0;
  Precision precision = Precision::f64;
  Index seed = 0;
  /// Without one, the atoms are those of `nearest_lattice(atoms)`.
  std::optional<std::string> input;

  double density() const {
    return static_cast<double>(atoms) / (box.lengths[0] * box.lengths[1] * box.lengths[2]);
  }
};

}  // namespace scalelab::lj

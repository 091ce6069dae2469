#pragma once

#include <cstdint>
#include <span>

#include "core/files.hpp"

// A list of whole numbers from 0 to 2^64 - 1, in a .npy or text file, read exactly. Signed and floating-point
// values are taken where they are such numbers. Negative ones, fractions, and floating-point values so large
// that their type has gaps between whole numbers are an InputError that names the place.

namespace scalelab {

Index count_keys(const Path& path);
/// Fills `keys` with those from position `first` on. Of a .npy file, only they are read.
void read_keys(const Path& path, Index first, std::span<std::uint64_t> keys);

}  // namespace scalelab

#include "formats/array_file.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/binary_array.hpp"
#include "formats/matrix_market.hpp"
#include "formats/npy.hpp"

namespace scalelab {

std::unique_ptr<ArrayFile> open_array(const Path& path) {
  if (File(path, File::Mode::read).size() == 0) throw InputError(fmt::format("{} is empty", path.string()));
  if (is_npy(path)) return open_npy(path);

  constexpr ElementType f32{ElementKind::real, 4};
  constexpr ElementType u8{ElementKind::natural, 1};
  const std::string ending = lower_case(path.extension().string());
  if (ending == ".fvecs") return open_vecs(path, f32);
  if (ending == ".bvecs") return open_vecs(path, u8);
  if (ending == ".ivecs") return open_vecs(path, {ElementKind::integer, 4});
  if (ending == ".fbin") return open_bin(path, f32);
  if (ending == ".u8bin") return open_bin(path, u8);
  if (ending == ".i8bin") return open_bin(path, {ElementKind::integer, 1});
  if (ending == ".npy") throw InputError(fmt::format("{} does not begin as a .npy file does", path.string()));
  if (ending == ".gz" || ending == ".zip" || ending == ".npz") {
    throw InputError(fmt::format("{} is an archive; unpack it first", path.string()));
  }
  if (ending == ".mtx" || is_matrix_market(path)) return open_matrix_market(path);
  throw InputError(
      fmt::format("cannot tell the format of {}: arrays are read from .npy, Matrix Market, .fvecs, "
                  ".bvecs, .ivecs, .fbin, .u8bin and .i8bin files",
                  path.string()));
}

}  // namespace scalelab

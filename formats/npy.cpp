#include "formats/npy.hpp"

#include <fmt/format.h>

#include <array>

#include "core/error.hpp"
#include "core/text.hpp"

namespace scalelab {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr Index longest_npy_header = Index{1} << 16;

[[noreturn]] void refuse_npy(const Path& path, std::string_view why) {
  throw InputError(fmt::format("{} {}", path.string(), why));
}

/// What follows `'key':` in the header, which is a Python dictionary.
std::string_view npy_value(const Path& path, std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos)
    refuse_npy(path, fmt::format("is damaged: its header has no '{}'", key));
  return trim(header.substr(colon + 1));
}

ElementType parse_npy_type(const Path& path, std::string_view value) {
  const bool is_plain = value.starts_with('\'') || value.starts_with('"');
  const std::string_view name = is_plain ? value.substr(1, value.find(value[0], 1) - 1) : "records";
  if (name.size() == 3 && std::string_view("<>|=").find(name[0]) != std::string_view::npos &&
      std::string_view("1248").find(name[2]) != std::string_view::npos) {
    const int bytes = name[2] - '0';
    const bool big_endian = name[0] == '>';
    if (name[1] == 'f' && bytes > 1) return {ElementKind::real, bytes, big_endian};
    if (name[1] == 'i') return {ElementKind::integer, bytes, big_endian};
    if (name[1] == 'u' || name[1] == 'b') return {ElementKind::natural, bytes, big_endian};
  }
  refuse_npy(path,
             fmt::format("holds values of type '{}'; save real or integer numbers, as with astype('float64')",
                         name));
}

std::vector<Index> parse_npy_shape(const Path& path, std::string_view value) {
  std::vector<Index> shape;
  for (const std::string_view word : split(value.substr(0, value.find(')')), "(, L")) {
    const auto extent = parse_integer(word);
    if (!(extent >= 0)) refuse_npy(path, "is damaged: its shape is not a list of sizes");
    shape.push_back(*extent);
  }
  if (shape.empty() || shape.size() > 2) {
    refuse_npy(path,
               fmt::format("has {}; save an array with one or two", counted(std::ssize(shape), "dimension")));
  }
  return shape;
}

}  // namespace

bool is_npy(const Path& path) {
  const File file(path, File::Mode::read);
  std::string start(std::min(file.size(), Index{std::ssize(npy_magic)}), '\0');
  file.read_at(0, std::as_writable_bytes(std::span(start)));
  return start == npy_magic;
}

std::unique_ptr<ArrayFile> open_npy(const Path& path) {
  return open_binary_array(path, read_npy_header(path));
}

BinaryLayout read_npy_header(const Path& path) {
  const File file(path, File::Mode::read);
  std::array<std::uint8_t, 12> start{};
  file.read_at(0, std::as_writable_bytes(std::span(start)));
  const int version = start[6];
  if (version < 1 || version > 3)
    refuse_npy(path, fmt::format("is a .npy file of the unknown version {}", version));
  const Index length_bytes = version == 1 ? 2 : 4;
  Index length = 0;
  for (Index i = 0; i < length_bytes; ++i) length |= Index{start.at(8 + i)} << (8 * i);
  if (length > longest_npy_header)
    refuse_npy(path, fmt::format("is damaged: its header claims {} bytes", length));
  std::string header(length, '\0');
  file.read_at(8 + length_bytes, std::as_writable_bytes(std::span(header)));

  const std::vector<Index> shape = parse_npy_shape(path, npy_value(path, header, "shape"));
  return {.rows = shape[0],
          .columns = shape.size() == 2 ? shape[1] : 1,
          .element = parse_npy_type(path, npy_value(path, header, "descr")),
          .header_bytes = 8 + length_bytes + length,
          .column_major = npy_value(path, header, "fortran_order").starts_with("True")};
}

template <class T>
NpyLayout<T>::NpyLayout(Index rows, Index columns)
    : NpyLayout(fmt::format("({}, {})", rows, columns), columns) {}

template <class T>
NpyLayout<T>::NpyLayout(Index length) : NpyLayout(fmt::format("({},)", length), 1) {}

template <class T>
NpyLayout<T>::NpyLayout(std::string_view shape, Index columns) : columns_(columns) {
  std::string dictionary = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': {}, }}",
                                       std::is_floating_point_v<T> ? 'f' : 'i', sizeof(T), shape);
  constexpr Index preamble_bytes = 10;
  constexpr Index alignment = 64;
  dictionary.resize(round_up(preamble_bytes + std::ssize(dictionary) + 1, alignment) - preamble_bytes - 1,
                    ' ');
  dictionary += '\n';
  header_ = std::string(npy_magic) + std::string{1, 0, static_cast<char>(dictionary.size()), 0} + dictionary;
}

template <class T>
void NpyLayout<T>::write_header(File& file) const {
  file.write_at(0, std::as_bytes(std::span(header_)));
}

template <class T>
void NpyLayout<T>::write_block(File& file, Block block, std::span<const T> values) const {
  const Index width = block.columns.size();
  const Index rows_at_once = width == columns_ ? block.rows.size() : 1;
  for (Index row = 0; row < block.rows.size(); row += rows_at_once) {
    const Index first = (block.rows.begin + row) * columns_ + block.columns.begin;
    file.write_at(std::ssize(header_) + first * bytes_of<T>,
                  std::as_bytes(values.subspan(row * width, rows_at_once * width)));
  }
}

template class NpyLayout<double>;
template class NpyLayout<float>;
template class NpyLayout<Index>;

}  // namespace scalelab

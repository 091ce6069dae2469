#include "formats/binary_array.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/error.hpp"
#include "core/text.hpp"

namespace scalelab {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr Index prefix_bytes = 4;
constexpr Index read_chunk_bytes = Index{1} << 20;

template <class Stored>
Stored load(const std::byte* bytes, bool big_endian = false) {
  std::array<std::byte, sizeof(Stored)> copy{};
  std::memcpy(copy.data(), bytes, copy.size());
  if (big_endian) std::ranges::reverse(copy);
  return std::bit_cast<Stored>(copy);
}

/// IEEE binary16.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = (bits >> 10U) & 31;
    const double fraction = bits & 1023U;
    if (exponent == 31) return fraction == 0 ? HUGE_VAL : std::nan("");
    const double magnitude =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    return (bits >> 15U) != 0 ? -magnitude : magnitude;
  }
};

/// Calls `use` with a value of the C++ type that stores `element`.
template <class Use>
void with_stored_type(ElementType element, const Use& use) {
  const auto by_size = [&](auto one, auto two, auto four, auto eight) {
    if (element.bytes == 1) return use(one);
    if (element.bytes == 2) return use(two);
    return element.bytes == 4 ? use(four) : use(eight);
  };
  switch (element.kind) {
    case ElementKind::real:
      return by_size(Half{}, Half{}, float{}, double{});
    case ElementKind::integer:
      return by_size(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{});
    case ElementKind::natural:
      return by_size(std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
  }
}

class BinaryArray final : public ArrayFile {
 public:
  BinaryArray(const Path& path, const BinaryLayout& layout) : file_(path, File::Mode::read), layout_(layout) {
    // In floating point, because a damaged header's product can overflow.
    const auto lines = static_cast<double>(layout.column_major ? layout.columns : layout.rows);
    const double promised = static_cast<double>(layout.header_bytes) +
                            lines * (static_cast<double>(line_length()) * layout.element.bytes +
                                     static_cast<double>(line_prefix()));
    const auto held = static_cast<double>(file_.size());
    if (promised != held) {
      throw InputError(
          fmt::format("{} {}: its header promises {} x {} values, which take {:.0f} bytes, and it has {}",
                      path.string(), held < promised ? "is cut off" : "is longer than it should be",
                      layout.rows, layout.columns, promised, file_.size()));
    }
    if (layout.rows == 0 || layout.columns == 0)
      throw InputError(fmt::format("{} holds no values", path.string()));
  }

  Index rows() const override { return layout_.rows; }
  Index columns() const override { return layout_.columns; }
  void read(Block block, std::span<double> values) const override { read_block(block, values); }
  void read(Block block, std::span<float> values) const override { read_block(block, values); }
  void read(Block block, std::span<std::uint64_t> keys) const { read_block(block, keys); }

 private:
  Index line_length() const { return layout_.column_major ? layout_.rows : layout_.columns; }
  Index line_prefix() const { return layout_.length_prefixed ? prefix_bytes : 0; }
  Index line_bytes() const { return line_prefix() + line_length() * layout_.element.bytes; }

  template <class Value>
  void read_block(Block block, std::span<Value> values) const {
    if (std::ssize(values) != block.size()) throw std::logic_error("a block and its memory differ in size");
    const Range lines = layout_.column_major ? block.columns : block.rows;
    const Range along = layout_.column_major ? block.rows : block.columns;
    if (block.size() == 0) return;
    std::vector<std::byte> chunk;
    const auto fetch = [&](Index offset, Index bytes) {
      chunk.resize(bytes);
      file_.read_at(layout_.header_bytes + offset, chunk);
    };

    // Short lines are fetched whole and many at once; of long ones, only the block's part.
    const bool whole_lines =
        line_bytes() <= 4096 || (along.size() == line_length() && line_bytes() <= read_chunk_bytes);
    const Index width = layout_.element.bytes;
    for (Index line = lines.begin; line < lines.end;) {
      if (whole_lines) {
        const Index count = std::min(read_chunk_bytes / line_bytes(), lines.end - line);
        fetch(line * line_bytes(), count * line_bytes());
        for (Index i = 0; i < count; ++i, ++line) {
          const std::byte* start = chunk.data() + i * line_bytes();
          if (layout_.length_prefixed) require_length(start, line);
          convert(start + line_prefix() + along.begin * width, line, along, block, values);
        }
        continue;
      }
      if (layout_.length_prefixed) {
        fetch(line * line_bytes(), prefix_bytes);
        require_length(chunk.data(), line);
      }
      for (Index begin = along.begin; begin < along.end; begin += read_chunk_bytes / width) {
        const Range part{begin, std::min(along.end, begin + read_chunk_bytes / width)};
        fetch(line * line_bytes() + line_prefix() + begin * width, part.size() * width);
        convert(chunk.data(), line, part, block, values);
      }
      ++line;
    }
  }

  void require_length(const std::byte* prefix, Index row) const {
    const auto length = load<std::int32_t>(prefix);
    if (length == layout_.columns) return;
    throw InputError(
        fmt::format("{}: row {} (counting from 0) has length {}, and the first has {}; does the file's "
                    "ending name the right type?",
                    file_.path().string(), row, length, layout_.columns));
  }

  template <class Value>
  void convert(const std::byte* bytes, Index line, Range along, Block block, std::span<Value> values) const {
    with_stored_type(layout_.element, [&]<class Stored>(Stored /*type*/) {
      for (Index at = along.begin; at < along.end; ++at, bytes += sizeof(Stored)) {
        const auto stored = load<Stored>(bytes, layout_.element.big_endian);
        const Index row = layout_.column_major ? at : line;
        const Index column = layout_.column_major ? line : at;
        Value& value = values[(row - block.rows.begin) * block.columns.size() + column - block.columns.begin];
        if constexpr (std::is_floating_point_v<Value>) {
          value = to_real<Value>(static_cast<double>(stored), row, column);
        } else {
          value = to_key(stored, row, column);
        }
      }
    });
  }

  template <class Real>
  Real to_real(double value, Index row, Index column) const {
    if (std::abs(value) <= std::numeric_limits<Real>::max()) return static_cast<Real>(value);
    if (std::isnan(value)) refuse_value("a NaN", row, column);
    refuse_value(std::isinf(value) ? "an infinity" : fmt::format("{}, too large for f32,", value), row,
                 column);
  }

  template <class Stored>
  std::uint64_t to_key(Stored stored, Index row, Index column) const {
    if constexpr (std::is_integral_v<Stored>) {
      if (std::cmp_less(stored, 0)) refuse_value(fmt::format("{}, which is negative,", stored), row, column);
      return static_cast<std::make_unsigned_t<Stored>>(stored);
    } else {
      constexpr int digits = std::is_same_v<Stored, Half> ? 11 : std::numeric_limits<Stored>::digits;
      const auto value = to_real<double>(static_cast<double>(stored), row, column);
      const auto refuse = [&](std::string_view why) {
        refuse_value(fmt::format("{}, which {},", value, why), row, column);
      };
      if (value < 0) refuse("is negative");
      if (value != std::floor(value)) refuse("is not a whole number");
      if (value >= static_cast<double>(Index{1} << digits))
        refuse("its floating-point type may have rounded (keep such numbers as uint64)");
      return static_cast<std::uint64_t>(value);
    }
  }

  [[noreturn]] void refuse_value(std::string_view what, Index row, Index column) const {
    throw InputError(fmt::format("{} has {} at row {}, column {} (counting from 0)", file_.path().string(),
                                 what, row, column));
  }

  File file_;
  BinaryLayout layout_;
};

}  // namespace

std::unique_ptr<ArrayFile> open_binary_array(const Path& path, const BinaryLayout& layout) {
  return std::make_unique<BinaryArray>(path, layout);
}

void read_binary_keys(const Path& path, const BinaryLayout& layout, Block block,
                      std::span<std::uint64_t> keys) {
  BinaryArray(path, layout).read(block, keys);
}

std::unique_ptr<ArrayFile> open_vecs(const Path& path, ElementType element) {
  const File file(path, File::Mode::read);
  std::array<std::byte, prefix_bytes> prefix{};
  file.read_at(0, prefix);
  const Index columns = load<std::int32_t>(prefix.data());
  if (columns < 1)
    throw InputError(fmt::format("{} is damaged: its first row has length {}", path.string(), columns));
  const Index row_bytes = prefix_bytes + columns * element.bytes;
  if (file.size() % row_bytes != 0) {
    throw InputError(
        fmt::format("{} is cut off, or not what its ending says: rows of {} values take {} bytes each, "
                    "and it has {}",
                    path.string(), columns, row_bytes, file.size()));
  }
  return open_binary_array(
      path,
      {.rows = file.size() / row_bytes, .columns = columns, .element = element, .length_prefixed = true});
}

std::unique_ptr<ArrayFile> open_bin(const Path& path, ElementType element) {
  std::array<std::uint32_t, 2> shape{};
  File(path, File::Mode::read).read_at(0, std::as_writable_bytes(std::span(shape)));
  return open_binary_array(
      path, {.rows = shape[0], .columns = shape[1], .element = element, .header_bytes = sizeof shape});
}

}  // namespace scalelab

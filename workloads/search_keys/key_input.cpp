#include "workloads/search_keys/key_input.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "formats/key_list.hpp"

namespace scalelab::keys {

KeyInput::KeyInput(const Options& options)
    : keys_(options.integer("size")),
      queries_(options.integer("queries")),
      files_(options.inputs()),
      for_keys_(options.integer("seed"), 0),
      for_queries_(options.integer("seed"), 1) {}

/// One key in each of as many equal stretches of the 64-bit numbers: sorted without a sort.
Key KeyInput::generated_key(Index position) const {
  const Key stretch = largest_key / static_cast<Key>(keys_);
  return static_cast<Key>(position) * stretch + for_keys_.bits(position) % stretch;
}

void KeyInput::load_keys(Index first, std::span<Key> values) const {
  if (!files_.empty()) return read_keys(files_[0], first, values);
#pragma omp parallel for schedule(static)
  for (Index i = 0; i < std::ssize(values); ++i) values[i] = generated_key(first + i);
}

void KeyInput::load_queries(Index first, std::span<Key> values) const {
  if (!files_.empty()) return read_keys(files_[1], first, values);
#pragma omp parallel for schedule(static)
  for (Index i = 0; i < std::ssize(values); ++i) {
    // Every second query is a key. Random numbers alone would never tell < from <=.
    const Key bits = for_queries_.bits(first + i);
    values[i] =
        (first + i) % 2 == 0 ? generated_key(static_cast<Index>(bits % static_cast<Key>(keys_))) : bits;
  }
}

void KeyInput::require_sorted(Index first, Key key_before, std::span<const Key> values) const {
  if (files_.empty()) return;
  for (Index i = 0; i < std::ssize(values); key_before = values[i++]) {
    if (values[i] >= key_before) continue;
    throw InputError(
        fmt::format("the keys of {} are not sorted: {} at position {} (counting from 0) follows {}",
                    files_[0], values[i], first + i, key_before));
  }
}

}  // namespace scalelab::keys

#include <gtest/gtest.h>

#include "tests/fuzz/allocation_watch.hpp"
#include "tests/fuzz/readers.hpp"
#include "tests/support/dice.hpp"

// libFuzzer's work in small, with any compiler and the same inputs every time.

namespace scalelab::fuzz {
namespace {

void replace_a_number(test::Dice& dice, std::string& bytes, std::size_t from) {
  const std::size_t begin = bytes.find_first_of("0123456789", from);
  if (begin == std::string::npos) return;
  bytes.replace(begin, bytes.find_first_not_of("0123456789.", begin) - begin,
                dice.pick({"0", "-1", "3", "0.5", "1000000", "2147483647", "4294967297",
                           "9223372036854775807", "1e15", "1e308", "1e-320", "nan", "inf"}));
}

std::string mutated(test::Dice& dice, const Reader& reader) {
  std::string bytes = dice.pick(reader.seeds);
  for (Index edits = dice.between(1, 3); edits > 0; --edits) {
    const std::size_t at = dice.below(std::ssize(bytes) + 1);
    const std::size_t length = dice.below(12);
    const std::string other = dice.pick(reader.seeds);
    switch (dice.below(6)) {
      case 0:
        bytes.replace(at, 1, 1, static_cast<char>(dice.bits()));
        break;
      case 1:
        bytes.erase(at, length == 0 ? std::string::npos : length);
        break;
      case 2:
        bytes.insert(at, other.substr(dice.below(std::ssize(other)), 4 * length));
        break;
      case 3:
        bytes.replace(at, length % 2, dice.text());
        break;
      default:
        replace_a_number(dice, bytes, at);
    }
  }
  return bytes;
}

class Mutation : public testing::TestWithParam<std::string> {};

TEST_P(Mutation, TheSeedsAreRead) {
  const Reader& reader = reader_named(GetParam());
  ASSERT_FALSE(reader.seeds.empty());
  for (const std::string& seed : reader.seeds) EXPECT_EQ(refusal_of(reader, seed), std::nullopt) << seed;
}

TEST_P(Mutation, DamagedSeedsAreReadSoundlyOrRefused) {
  constexpr unsigned inputs = 1000;
  const Reader& reader = reader_named(GetParam());
  unsigned read = 0;
  test::for_seeds(inputs, [&](test::Dice& dice) {
    const std::string bytes = mutated(dice, reader);
    SCOPED_TRACE(testing::PrintToString(bytes));
    take_allocations();
    EXPECT_NO_THROW(read += refusal_of(reader, bytes) ? 0 : 1);
    EXPECT_LT(take_allocations().largest, 4 << 20);
  });
  EXPECT_GT(read, inputs / 100) << "too few inputs get as far as the reader's promises";
}

std::vector<std::string> reader_names() {
  std::vector<std::string> names;
  for (const Reader& reader : all_readers()) names.push_back(reader.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Readers, Mutation, testing::ValuesIn(reader_names()), [](const auto& reader) {
  std::string name = reader.param;
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace
}  // namespace scalelab::fuzz

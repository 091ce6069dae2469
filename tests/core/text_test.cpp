#include "core/text.hpp"

#include <gmock/gmock.h>

#include "core/spelling.hpp"

namespace scalelab {
namespace {

TEST(Text, ReadsWholeNumbersAsPeopleTypeThem) {
  EXPECT_EQ(parse_integer("1e6"), 1'000'000);
  EXPECT_EQ(parse_integer(" +1_024 "), 1024);
  EXPECT_EQ(parse_integer("9007199254740993"), 9007199254740993);
  for (const char* bad : {"", "1.5", "12k", "1,024", "nan", "1e30", "+-1"})
    EXPECT_EQ(parse_integer(bad), std::nullopt) << bad;
}

TEST(Text, PrefixesAreDecimal) {
  EXPECT_EQ(with_prefix(1.2e12, "flop/s"), "1.20 Tflop/s");
  EXPECT_EQ(with_prefix(56e3, "queries/s"), "56.0 k queries/s");
  EXPECT_EQ(format_bytes(1e9), "1.00 GB");
}

TEST(Text, RoundsToSignificantDigits) {
  EXPECT_EQ(significant(9.9996, 4), "10.00");
  EXPECT_EQ(significant(0.012345, 3), "0.0123");
  EXPECT_EQ(significant(123456, 3), "123456");
  EXPECT_EQ(format_seconds(0.0025), "2.500 ms");
  EXPECT_EQ(with_commas(-123456), "-123,456");
}

TEST(Text, FindsTheNearestWord) { EXPECT_EQ(nearest_word("Rnaks", {"size", "ranks", "threads"}), "ranks"); }

TEST(Spelling, GuessesOnlyAtSlipsAndBeginnings) {
  EXPECT_EQ(edit_distance("kitten", "sitting"), 3);
  EXPECT_EQ(edit_distance("", "abc"), 3);
  const std::vector<std::string> keys{"name", "nodes", "size", "timeout"};
  EXPECT_EQ(probably_meant("Szie", keys), "size");
  EXPECT_EQ(probably_meant("time", keys), "timeout");
  EXPECT_EQ(probably_meant("cores", keys), std::nullopt);
  EXPECT_EQ(probably_meant("size", {}), std::nullopt);
}

TEST(Text, QuotesForTheShell) {
  EXPECT_EQ(shell_command({"a/b=1", "", "it's $(x)"}), R"(a/b=1 '' 'it'\''s $(x)')");
}

}  // namespace
}  // namespace scalelab

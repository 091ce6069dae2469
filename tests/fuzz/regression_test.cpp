#include <gmock/gmock.h>

#include "tests/fuzz/readers.hpp"
#include "tests/fuzz/record_seeds.hpp"

// Inputs that once broke a reader. Some did so only under the sanitizers.

namespace scalelab::fuzz {
namespace {

std::string outcome_of(std::string_view reader, const std::string& bytes) {
  return refusal_of(reader_named(reader), bytes).value_or("read");
}

std::string repeated(std::string_view piece, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += piece;
  return text;
}

std::string with(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

using testing::HasSubstr;

TEST(Regression, TomlWithAnAccentOutsideQuotes) {
  EXPECT_THAT(outcome_of("toml", "name = \u00e9t\u00e9"), HasSubstr("text goes in quotes"));
  EXPECT_THAT(outcome_of("toml", "gr\u00f6\u00dfe = 1"), HasSubstr("not TOML"));
  EXPECT_EQ(outcome_of("toml", "a = \"\"\"\\\n\u00e9\"\"\""), "read");
}

TEST(Regression, OptionNamedLikeBoostsPlaceholder) {
  EXPECT_THAT(outcome_of("options", "matmul\n--a%canonical_option%="), HasSubstr("there is no option"));
  EXPECT_THAT(outcome_of("options", "matmul\n--smt=%canonical_option%"), HasSubstr("does not take"));
}

TEST(Regression, TomlWithoutATablesName) { EXPECT_THAT(outcome_of("toml", "[#]"), HasSubstr("not TOML")); }

TEST(Regression, TomlNestedDeeply) {
  for (const char* key : {"a.", "\",\".", "'#'."})
    EXPECT_THAT(outcome_of("toml", "\n" + repeated(key, 100'000) + "a = 1"),
                HasSubstr("line 2: it has too many dots"));
  EXPECT_THAT(outcome_of("toml", "a = " + repeated("[", 100'000)), HasSubstr("not TOML"));
}

TEST(Regression, JsonNestedDeeply) {
  const std::string deep = repeated("[", 200'000) + repeated("]", 200'000);
  EXPECT_THAT(outcome_of("hyperfine", R"({"results": [{"parameters": )" + deep + "}]}"),
              HasSubstr("not JSON"));
  EXPECT_THAT(outcome_of("timings", R"({"a": )" + deep + R"(, "b": 1, "c": 1})"), HasSubstr("not JSON"));
  EXPECT_EQ(outcome_of("figure-names", R"([{"a": )" + deep + R"(, "b": 1, "c": 1}])"), "read");
  EXPECT_THAT(outcome_of("record", with(program_record_seed(1, "ok"), "[2]", deep)), HasSubstr("wrong type"));
}

TEST(Regression, StudyWithANullCharacter) {
  EXPECT_THAT(outcome_of("study", R"(command = ["p", "a\u0000b"])"),
              HasSubstr(R"(cannot hold the character \u0000)"));
}

TEST(Regression, StudyWithAnOverlongFolder) {
  EXPECT_THAT(outcome_of("study", "command = 'p'\nworkdir = '" + repeated("a", 300) + "'"),
              HasSubstr("there is no folder"));
}

TEST(Regression, RecordWithACountThatIsNoInt) {
  for (const char* ranks : {"4294967297", "1.5", "1e30", "18446744073709551615"}) {
    EXPECT_THAT(outcome_of("record", with(program_record_seed(1, "ok"), R"("ranks":1)",
                                          fmt::format(R"("ranks":{})", ranks))),
                HasSubstr("is not a whole number, or is too large"));
  }
  EXPECT_EQ(outcome_of("record", with(program_record_seed(1, "ok"), R"("ranks":1)", R"("ranks":2.0)")),
            "read");
}

TEST(Regression, RecordWhoseIdLeadsOutOfItsFolder) {
  EXPECT_THAT(outcome_of("record", with(program_record_seed(1, "ok"), "a1", "../records/a1")),
              HasSubstr("plain file name"));
}

TEST(Regression, ReportOfANodeWithoutCores) {
  const auto with_cores = [](const std::string& cores) {
    return "\f\f" +
           with(workload_record_seed(1, "cpu"), R"("cores_per_node":4)", R"("cores_per_node":)" + cores);
  };
  EXPECT_EQ(outcome_of("report", with_cores("0")), "read");
  EXPECT_THAT(outcome_of("report", with_cores("-1")), HasSubstr("no node has -1 cores"));
}

TEST(Regression, ReportOfMoreCoresThanAnIntHolds) {
  const std::string options = "--per-node\ncore=128\f";
  EXPECT_THAT(outcome_of("report", options + "\fnodes,ns/day\n1,1\n1000000000,2\n"),
              HasSubstr("cannot have run on 1,000,000,000 nodes"));
}

TEST(Regression, ReportOfMoreStepsThanAnIntHolds) {
  const std::string record = with(workload_record_seed(1, "cpu"), R"("steps":2)", R"("steps":1e15)");
  EXPECT_THAT(outcome_of("report", "\f\f" + record), HasSubstr("too many steps"));
}

TEST(Regression, ReportOfATableThatBeginsAtTheLargestCount) {
  EXPECT_EQ(outcome_of("report", "\f\fnodes,seconds\n2147483647,1\n"), "read");
}

TEST(Regression, BoxOfInfiniteLength) {
  const std::string data = with(reader_named("lammps").seeds[0], "0 8 xlo", "-1e308 1e308 xlo");
  EXPECT_THAT(outcome_of("lammps", data), HasSubstr("the box is too large"));
}

TEST(Regression, SinfoWithoutAJobSize) { EXPECT_EQ(outcome_of("slurm", "p|n|1|1:1:1|-|1|1|-\f\f1"), "read"); }

TEST(Regression, SinfoWithAbsurdCounts) {
  EXPECT_EQ(outcome_of("slurm", "p|n|0|99999:99999:1|gpu:4294967295|1|1|1-4294967295\f\f1"), "read");
}

TEST(Regression, RankNoteOfAnotherShape) { EXPECT_THAT(outcome_of("launch", "{}"), HasSubstr("started 0")); }

TEST(Regression, TimeThatOverflowsInSeconds) {
  EXPECT_THAT(outcome_of("metric", "(.+)\fh\f1e308"), HasSubstr("no run takes"));
}

}  // namespace
}  // namespace scalelab::fuzz

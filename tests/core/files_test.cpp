#include "tests/support/test_files.hpp"

namespace scalelab::test {
namespace {

TEST(Files, ADigestDoesNotDependOnHowManyRanksShareTheWork) {
  std::string content(5'000'000, 'a');
  const Path path = scratch_file("large", content);
  const std::uint64_t whole = digest_of_file(path);
  std::uint64_t sum = 0;
  for (int part = 0; part < 7; ++part) sum += digest_of_file(path, part, 7);
  EXPECT_EQ(sum, whole);
  content[3'333'333] = 'b';
  EXPECT_NE(digest_of_file(scratch_file("large", content)), whole);
}

TEST(Files, AnEarlierVersionIsKeptOnce) {
  const Path path = scratch_file("kept/study.toml", "old");
  write_keeping_earlier(path, "new");
  write_keeping_earlier(path, "new");
  EXPECT_EQ(read_file(path), "new");
  EXPECT_EQ(read_file(scratch_path("kept/study.1.toml")), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path.parent_path()), {}), 2);
}

TEST(Files, ErrorsNameTheFileAndTheCause) {
  EXPECT_THAT([] { read_file(scratch_path("absent")); }, refuses_with("absent: No such file"));
  EXPECT_THAT([] { read_file(scratch_path("")); }, refuses_with("it is a folder"));
  EXPECT_THAT([] { write_file_atomically(scratch_path("no/such"), ""); }, refuses_with("No such file"));
  EXPECT_THAT([] { write_file_atomically("/dev/full", "x"); }, refuses_with("No space left"));
}

}  // namespace
}  // namespace scalelab::test

#include "core/options.hpp"

#include "tests/support/test_files.hpp"

namespace scalelab::test {
namespace {

TEST(Options, SayWhatIsWrongWithAValue) {
  const OptionSpec count{.type = OptionType::integer, .min = 1, .max = 8};
  EXPECT_THAT([&] { parse_option(count, {"0"}); }, refuses_with("at least 1"));
  EXPECT_THAT([&] { parse_option(count, {"9"}); }, refuses_with("at most 8"));
  EXPECT_THAT([&] { parse_option(count, {"1", "2"}); }, refuses_with("takes 1 value"));
  EXPECT_THAT([] { parse_option({.type = OptionType::real}, {"nan"}); }, refuses_with("needs a number"));
  EXPECT_THAT(
      [] {
        parse_option({.type = OptionType::choice, .choices = {"a", "b"}}, {"c"});
      },
      refuses_with("a or b"));
}

TEST(Options, BecomeArgumentsWithoutLosingDigits) {
  Options options;
  options.set("dt", 0.1 + 0.2);
  options.set("input", std::vector<std::string>{"a b", "c"});
  options.set("off", false);
  options.set("on", true);
  options.set("shape", parse_option({.type = OptionType::integers, .arity = 3}, {"1x2, 3"}));
  EXPECT_THAT(options.to_arguments(), testing::ElementsAre("--dt", "0.30000000000000004", "--input", "a b",
                                                           "c", "--on", "--shape", "1,2,3"));
}

}  // namespace
}  // namespace scalelab::test

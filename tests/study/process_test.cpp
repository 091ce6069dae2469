#include "study/process.hpp"

#include <chrono>
#include <fstream>
#include <thread>

#include "core/text.hpp"
#include "tests/support/test_files.hpp"

namespace scalelab::test {
namespace {

std::pair<ProcessOutcome, std::string> run_logged(const Command& command, double timeout_seconds = 60) {
  const File log(scratch_path("log"), File::Mode::append);
  const ProcessOutcome outcome = run_process(command, log, timeout_seconds);
  return {outcome, read_file(log.path())};
}

bool is_running(Index process) {
  std::string status;
  std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), status);
  return !status.empty() && status.find(") Z ") == std::string::npos;
}

TEST(Process, WordsAndVariablesArriveAsTheyAre) {
  const auto [outcome, log] =
      run_logged({{"sh", "-c", R"(printf '%s|%s' "$0" "$X"; exit 3)", "$(a) 'b'"}, {{"X", "c\nd"}}});
  EXPECT_EQ(log, "$(a) 'b'|c\nd");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT([] { run_logged({{"no-such-program"}}); }, refuses_with("cannot find the program"));
}

TEST(Process, ATimeoutEndsChildrenInOtherProcessGroupsToo) {
  const auto [outcome, log] = run_logged({{"bash", "-c", "set -m; sleep 500 & echo $!; wait"}}, 2);
  EXPECT_EQ(outcome.ending, ProcessOutcome::Ending::timed_out);
  const Index child = parse_integer(log).value();
  for (int tries = 0; tries < 500 && is_running(child); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_FALSE(is_running(child));
}

}  // namespace
}  // namespace scalelab::test

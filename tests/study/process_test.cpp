#include "study/launch/process.hpp"

#include <chrono>
#include <fstream>
#include <thread>

#include "core/text.hpp"
#include "study/launch/rank_phases.hpp"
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

TEST(Process, WhatACommandLeavesBehindIsEndedEvenInAnotherSession) {
  const auto [outcome, log] = run_logged({{"sh", "-c", "setsid sleep 500 & echo $!; sleep 0.2"}});
  EXPECT_TRUE(outcome.succeeded());
  EXPECT_FALSE(is_running(parse_integer(log).value()));
}

TEST(RankPhases, NameTheRankThatTheLauncherNames) {
  const Path folder = scratch_path("notes");
  make_directories(folder);
  for (int rank = 0; rank < 7; ++rank) {
    PhaseNote note(folder, rank);
    note.enter("index building");
    note.enter(rank == 3 ? "upload" : "warm-up");
  }
  const RankPhases phases(folder, 7);
  const std::string error = "scalelab: error: rank 0: NCCL failed\n";
  const std::string killed = "srun: error: n2: task 3: Killed\n";
  const std::string terminated = "srun: error: n1: task 0: Terminated\n";
  EXPECT_EQ(
      phases.explain_failure(error + "prterun noticed that process rank 3 with PID 81 on node n2 exited on\n"
                                     "signal 9 (Killed)."),
      "rank 3 on n2 died during upload: Killed; rank 0 during warm-up: NCCL failed");
  EXPECT_EQ(phases.explain_failure("x\n" + killed + terminated), "rank 3 on n2 died during upload: Killed");
  // Those that srun ended afterwards are not the cause.
  EXPECT_EQ(phases.explain_failure(error + killed), "rank 0 during warm-up: NCCL failed");
  EXPECT_EQ(phases.explain_failure("srun: error: n2: task 3: Exited with exit code 1\n" + terminated), "");
  EXPECT_EQ(phases.explain_failure("srun: error: n1: tasks 0-2: Killed\n"), "");
  EXPECT_EQ(phases.explain_failure("scalelab: error: rank counts: none"), "rank counts: none");
  EXPECT_EQ(phases.describe_standstill({}),
            "ranks 0, 1, 2, 4 and 2 more were in warm-up; rank 3 was in upload");
}

}  // namespace
}  // namespace scalelab::test

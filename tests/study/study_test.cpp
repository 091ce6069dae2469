#include <set>

#include "study/plan/capacity.hpp"
#include "tests/study/planning.hpp"

namespace scalelab::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

std::vector<std::string> labels_of(const std::string& keys) { return each_of(matmul_cases(keys), label_of); }

std::vector<Index> sizes_of(const std::vector<Case>& cases) {
  return each_of(cases, [](const Case& item) { return item.request.size; });
}

TEST(StudyFile, EachCombinationIsACurve) {
  EXPECT_THAT(labels_of("name = 'm'\ndevice = ['cpu', 'GPU']\nsize = [10, 20]\nranks = ['node']"),
              ElementsAre("m/cpu/size=10, 8 ranks", "m/cpu/size=20, 8 ranks", "m/gpu/size=10, 2 ranks",
                          "m/gpu/size=20, 2 ranks"));
}

TEST(StudyFile, ListsThatAreValuesSweepAsListsOfLists) {
  EXPECT_THAT(labels_of("shape = [1, 2, 3]"), ElementsAre("matmul, 1 rank"));
  EXPECT_THAT(labels_of("shape = [[1, 2, 3], [4, 5, 6]]"),
              ElementsAre("matmul/shape=1,2,3, 1 rank", "matmul/shape=4,5,6, 1 rank"));
}

TEST(StudyFile, ThreadsAreTheCountOnlyWithOneRank) {
  EXPECT_THAT(labels_of("threads = [4, 1]"), ElementsAre("matmul, 1 rank", "matmul, 1 rank x 4 threads"));
  EXPECT_THAT(
      labels_of("nodes = 2\nranks_per_node = 'fill'\nthreads = [1, 4]"),
      ElementsAre("matmul/threads=1, 2 nodes, 16 ranks", "matmul/threads=4, 2 nodes, 4 ranks x 4 threads"));
}

TEST(StudyFile, LaunchesAreInterleaved) {
  EXPECT_THAT(labels_of("ranks = [1, 8, 'node']\nlaunches = 2"),
              ElementsAre("matmul, 1 rank", "matmul, 8 ranks", "matmul, 1 rank, launch 2",
                          "matmul, 8 ranks, launch 2"));
}

TEST(StudyFile, GpuKeysLeaveTheCpuCurveAlone) {
  EXPECT_THAT(labels_of("device = ['cpu', 'gpu']\ntransport = ['nccl', 'mpi', 'mpi-direct']"),
              ElementsAre("matmul/cpu, 1 rank", "matmul/gpu/nccl, 1 rank", "matmul/gpu/mpi, 1 rank",
                          "matmul/gpu/mpi-direct, 1 rank"));
}

TEST(StudyFile, TopLevelKeysAreDefaults) {
  write_npy(scratch_path("a.npy"), random_matrix(3, 3, 1));
  const auto cases = cases_of(
      "workload = 'matmul'\nsize = 50\ntimeout = '1:30'\nenv = {A = 1, B = 2}\n"
      "[[series]]\nEnv = {B = 'x'}\n[[series]]\ninput = ['a.npy', 'a.npy']\ntimeout = '2h'");
  EXPECT_THAT(sizes_of(cases), ElementsAre(50, 3));
  EXPECT_THAT(cases[0].launch.environment, ElementsAre(testing::Pair("A", "1"), testing::Pair("B", "x")));
  EXPECT_THAT(each_of(cases, [](const Case& item) { return item.launch.timeout_seconds; }),
              ElementsAre(90, 7200));
}

TEST(StudyFile, WeakScalingGrowsFromTheSmallestCount) {
  EXPECT_THAT(sizes_of(matmul_cases("size = 100\nranks = [16, 2, 4]\nscaling = 'weak'")),
              ElementsAre(100, 126, 200));
  EXPECT_THAT(sizes_of(matmul_cases("size = 100\nthreads = [1, 4]\nscaling = 'weak'\nweak_rule = 'memory'")),
              ElementsAre(100, 200));
}

TEST(StudyFile, FaultsAreRefusedWithTheirLine) {
  const auto reading = [](const std::string& keys) { return [=] { matmul_cases(keys); }; };
  EXPECT_THAT(reading("size = 4\nrnaks = [1]"),
              refuses_with("s.toml, line 4: there is no key 'rnaks'; did you mean 'ranks'?"));
  EXPECT_THAT(reading("gpus = [1, 2]"), refuses_with("give the counts as ranks"));
  EXPECT_THAT(reading("repeats = 3"), refuses_with("there is no key 'repeats'; the keys are best"));
  EXPECT_THAT(reading("ranks = [1,\n0]"), refuses_with("line 4: ranks must be at least 1"));
  EXPECT_THAT(reading("ranks = []"), refuses_with("line 3: ranks is an empty list"));
  EXPECT_THAT(reading("device = gpu"), refuses_with("line 3: this is not TOML"));
  EXPECT_THAT(reading("dt = 0,005"), refuses_with("numbers are written as 0.5"));
  EXPECT_THAT(reading("ranks = [1; 2]"), refuses_with("lists as [1, 2]"));
  EXPECT_THAT(reading("Runs of March"), refuses_with("a title or a remark has # before it"));
  EXPECT_EQ(parse_settings("```toml\nname = 'a'\n```\n", "f").find("name")->place, "f, line 2");
  EXPECT_THAT(reading("share-gpu = true\nshare_gpu = false"), refuses_with("given twice"));
  EXPECT_THAT(reading("scaling = 'weak'\ninput = ['a', 'b']"), refuses_with("line 4: weak scaling"));
  EXPECT_THAT(reading("input = ['absent', 'b']"), refuses_with("absent: No such file"));
  EXPECT_THAT(reading("timeout = 'soon'"), refuses_with("needs a time"));
  EXPECT_THAT(reading("ranks = [1, 2]\nlaunches = 60000"), refuses_with("120,000 cases"));
  const std::string best = "threads = [1, 2]\nbest_of = 'threads'\n";
  EXPECT_THAT(reading(best + "[[series]]\nworkload = 'matmul'\nsize = 9\n" + best),
              refuses_with("its own name"));
  EXPECT_THAT([] { cases_of("[[serie]]\nworkload = 'matmul'"); }, refuses_with("did you mean 'series'?"));
}

TEST(Cases, AnIdChangesWithWhatIsMeasuredAndNothingElse) {
  const auto first_id = [](const std::string& keys) { return matmul_cases(keys).at(0).info().id; };
  EXPECT_EQ(first_id("ranks = [1]"),
            first_id("ranks = [1, 2]\nlaunches = 3\ntimeout = 5\nprecision = 'f64'"));
  std::set<std::string> ids;
  for (const char* keys :
       {"", "size = 9", "seed = 2", "scaling = 'weak'", "env = {A = 1}", "launcher_args = '-v'"}) {
    EXPECT_TRUE(ids.insert(first_id(keys)).second) << keys;
  }
  for (const Index seed : {1, 2}) {
    write_npy(scratch_path("a.npy"), random_matrix(3, 3, seed));
    EXPECT_TRUE(ids.insert(first_id("input = ['a.npy', 'a.npy']")).second);
  }
}

TEST(Cases, WhatTheMachineCannotHoldHasAReason) {
  const auto why = [](const std::string& keys, bool oversubscribe = false) {
    return why_it_cannot_run(matmul_cases("size = " + keys).at(0), one_node().cpu, oversubscribe);
  };
  EXPECT_THAT(why("9\nranks = 3\nthreads = 3"), Optional(HasSubstr("needs 9 cores, and has 8")));
  EXPECT_EQ(why("9\nranks = 9", true), std::nullopt);
  EXPECT_EQ(why("9\nranks = 9\nsmt = true"), std::nullopt);
  EXPECT_THAT(why("9\nranks = 3\ndevice = 'gpu'", true), Optional(HasSubstr("needs 3 GPUs")));
  EXPECT_EQ(why("9\nranks = 3\ndevice = 'gpu'\nshare_gpu = true"), std::nullopt);
  EXPECT_THAT(why("3200\ndevice = 'gpu'"), Optional(HasSubstr("246 MB of GPU memory")));
  EXPECT_THAT(why("10000"), Optional(HasSubstr("2.40 GB of memory")));
  EXPECT_THAT(why("9\nnodes = 2"), Optional(HasSubstr("needs 2 nodes")));
}

TEST(LaunchCommand, GivesEachThreadACore) {
  const auto line = [](const std::string& keys) { return launch_line(matmul_cases(keys).at(0)); };
  EXPECT_THAT(line("ranks = 2\nthreads = 4"),
              HasSubstr("--map-by slot:PE=4 --bind-to core -x OMP_NUM_THREADS"));
  EXPECT_THAT(line("ranks = 2\nthreads = 5"), HasSubstr("--oversubscribe --bind-to none"));
  EXPECT_THAT(line("launcher_args = ['--map-by', 'numa']"), testing::Not(HasSubstr("slot")));
  EXPECT_THAT(line("env = {A = 'b c'}"), testing::AllOf(HasSubstr("A='b c' "), HasSubstr("-x A ")));
}

}  // namespace
}  // namespace scalelab::test

#include "study/folder/case_status.hpp"
#include "study/slurm/batch_script.hpp"
#include "tests/study/planning.hpp"

namespace scalelab::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

slurm::Destination destination_of(const std::string& site_text, DeviceKind device) {
  const auto nodes = slurm::parse_nodes(
      "CLUSTER: big\n"
      "cpu*|c1|256|2:64:2|(null)|500000|1-00:00:00|1-2\n"
      "cpu*|c2|256|2:64:2|(null)|500000|1-00:00:00|1-2\n"
      "cpu*|c3|256|2:64:2|(null)|500000|1-00:00:00|1-2\n"
      "gpu|g1|64|2:32:1|gpu:a100:4(S:0,1),shard:32|1|infinite|1-infinite\n");
  return slurm::find_destination(
      slurm::read_site(parse_settings("launcher = 'srun'\n" + site_text, "site.toml")).of(device), device,
      nodes);
}

TEST(SlurmClient, FindsTheJobIdAfterABanner) {
  const slurm::JobId job = slurm::parse_job_id("Welcome; 2 nodes are down\n4711;big\nsbatch: note\n");
  EXPECT_EQ(job.number, "4711");
  EXPECT_EQ(job.cluster, "big");
  EXPECT_THROW(slurm::parse_job_id("hello"), std::runtime_error);
}

TEST(SlurmSite, ShapesAndLimitsComeFromSlurmUnlessTheSiteGivesThem) {
  const slurm::Destination cpu = destination_of("time = 90", DeviceKind::cpu);
  EXPECT_EQ(cpu.platform.node.cores, 128);
  EXPECT_EQ(cpu.platform.nodes, 2);
  EXPECT_EQ(cpu.most_seconds, 5400);
  const slurm::Destination gpu =
      destination_of("time = '2-12'\n[gpu]\npartition = 'gpu'\ncores_per_node = 60", DeviceKind::gpu);
  EXPECT_EQ(gpu.platform.node.gpus, 4);
  EXPECT_EQ(gpu.platform.node.cores, 60);
  EXPECT_EQ(gpu.platform.node.memory_bytes, std::nullopt);
  EXPECT_EQ(gpu.most_seconds, 60 * 3600);
  EXPECT_THAT(destination_of("", DeviceKind::gpu).platform.node.why_no_gpu, HasSubstr("site file: gpu"));
}

TEST(SlurmSite, RefusesWhatWouldBreakAScript) {
  EXPECT_THAT([] { destination_of("account = \"a\\nrm x\"", DeviceKind::cpu); },
              refuses_with("line 2: account cannot hold a line break"));
  EXPECT_THAT([] { destination_of("sbatch = ['-J mine']", DeviceKind::cpu); },
              refuses_with("sets -J itself"));
}

std::string script_for(const std::string& site, const std::string& keys, DeviceKind device) {
  const slurm::Destination destination = destination_of(site, device);
  const Platforms platforms{
      .cpu = destination.platform, .gpu = destination.platform, .program = "/bin/scalelab"};
  const std::vector<Case> cases = matmul_cases(keys, platforms);
  const StudyFolder folder("/study");
  const slurm::Job job = slurm::group_into_jobs({cases.data()}, destination, destination, false).at(0);
  return slurm::job_script(job, slurm::Submissions(folder).plan(job.kind), platforms, folder).text;
}

TEST(BatchScript, AThreadGetsBothHardwareThreadsOfItsCore) {
  EXPECT_THAT(script_for("", "nodes = 2\nthreads = 4", DeviceKind::cpu),
              HasSubstr("srun --nodes=2 --ntasks=64 --ntasks-per-node=32 --cpus-per-task=8 "
                        "--kill-on-bad-exit=1 --cpu-bind=cores"));
}

TEST(BatchScript, OnSharedNodesAsksForWhatItUses) {
  EXPECT_THAT(script_for("exclusive = false\npartition = 'gpu'\nsbatch = ['--mem', '8G']\nwrapper = 'run in'",
                         "device = 'gpu'\nranks = 2", DeviceKind::gpu),
              AllOf(HasSubstr("#SBATCH --ntasks-per-node=2\n#SBATCH --gpus-per-node=2\n"),
                    HasSubstr("#SBATCH --mem=8G\n"), HasSubstr(" run in /bin/scalelab run matmul"),
                    Not(HasSubstr("exclusive"))));
}

TEST(CaseStatus, AJobsOwnLogTellsHowItEnded) {
  StudyFolder folder(scratch_path("ended"));
  folder.open_for_writing([](const std::string&) {});
  const std::vector<Case> cases = matmul_cases("");
  folder.store_requests(cases);
  make_directories(folder.root() / "slurm");
  slurm::Submission submission = slurm::Submissions(folder).plan("all");
  submission.case_ids = {cases[0].info().id};
  slurm::Submissions(folder).store(submission);

  const auto state = [&] { return case_statuses(folder, slurm::Submissions(folder)).at(0).state; };
  EXPECT_EQ(state(), CaseState::cancelled);
  write_file_atomically(
      submission.log,
      "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-01T00:00:00 DUE TO TIME LIMIT ***\n");
  EXPECT_EQ(state(), CaseState::timed_out);
  write_file_atomically(submission.log, "module: not found\n");
  EXPECT_EQ(state(), CaseState::failed);
}

}  // namespace
}  // namespace scalelab::test

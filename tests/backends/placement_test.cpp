#include "backends/host_limits.hpp"
#include "backends/topology.hpp"
#include "model/core_sharing.hpp"
#include "tests/support/test_files.hpp"

namespace scalelab::test {
namespace {

TEST(CoreSharing, RanksBoundToASocketDivideIt) {
  const std::vector<CoreList> ranks{
      {0, 1, 2, 3, 4, 5}, {0, 1, 2, 3, 4, 5}, {0, 1, 2, 3, 4, 5}, {6, 7, 8, 9, 10, 11}};
  EXPECT_EQ(own_cores(ranks, 0), 2);
  EXPECT_EQ(own_cores(ranks, 3), 6);
  EXPECT_EQ(own_cores({{0}, {0}}, 1), 1);
}

TEST(CoreSharing, FindsThreadsThatMustShare) {
  EXPECT_TRUE(each_gets_a_core({{0, 1}, {1, 2}, {0}}));
  // What mpirun's default binding does to a rank with two threads.
  EXPECT_FALSE(each_gets_a_core({{0}, {0}}));
  // There are cores enough, but not where they are needed.
  EXPECT_FALSE(each_gets_a_core({{0, 1}, {0, 1}, {0, 1}, {2, 3, 4}}));
}

TEST(HostLimits, TheTightestControlGroupCounts) {
  scratch_file("v2/proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:  8000 kB\n");
  scratch_file("v2/proc/self/cgroup", "0::/job/step\n");
  scratch_file("v2/sys/fs/cgroup/job/memory.max", "5000\n");
  scratch_file("v2/sys/fs/cgroup/job/memory.stat", "anon 1000\nfile 3000\n");
  scratch_file("v2/sys/fs/cgroup/job/step/memory.max", "max\n");
  scratch_file("v2/sys/fs/cgroup/job/cpu.max", "max 100000\n");
  scratch_file("v2/sys/fs/cgroup/job/step/cpu.max", "250000 100000\n");
  EXPECT_EQ(available_memory(scratch_path("v2")), 4000);
  EXPECT_EQ(cpu_quota(scratch_path("v2")), 2.5);
}

TEST(HostLimits, VersionOneWithoutLimits) {
  scratch_file("v1/proc/meminfo", "MemAvailable:  8000 kB\n");
  scratch_file("v1/proc/self/cgroup", "4:memory:/\n3:cpu,cpuacct:/\n");
  scratch_file("v1/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  scratch_file("v1/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  scratch_file("v1/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(available_memory(scratch_path("v1")), 8'192'000);
  EXPECT_EQ(cpu_quota(scratch_path("v1")), std::nullopt);
}

TEST(Topology, CountsPhysicalCoresUnlessAskedOtherwise) {
  ::setenv("HWLOC_SYNTHETIC", "package:2 core:2 pu:2", 1);
  const CpuList cpus{0, 1, 2, 3, 7};
  EXPECT_EQ(Topology(false).physical_cores(), 4);
  EXPECT_EQ(Topology(false).cores_of(cpus).size(), 3U);
  EXPECT_EQ(Topology(true).cores_of(cpus).size(), 5U);
  EXPECT_EQ(format_cpus(cpus), "0-3,7");
  ::unsetenv("HWLOC_SYNTHETIC");
}

}  // namespace
}  // namespace scalelab::test

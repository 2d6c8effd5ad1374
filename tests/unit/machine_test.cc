#include "util/machine.h"

#include "support/program_test.h"

namespace profmill::test {
namespace {

constexpr Machine hardware{.cores = 64, .memory = uint64_t{1} << 40};

using MachineLimits = ProgramTest;

TEST_F(MachineLimits, TheTightestGroupOfVersionTwoWins) {
  write("proc/self/cgroup", "0::/jobs/nightly\n");
  write("sys/fs/cgroup/jobs/cpu.max", "50000 100000\n");
  write("sys/fs/cgroup/jobs/memory.max", "max\n");
  write("sys/fs/cgroup/jobs/nightly/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/jobs/nightly/memory.max", "1048576\n");
  EXPECT_EQ(within_limits(hardware, folder()).cores, 1);
  EXPECT_EQ(within_limits(hardware, folder()).memory, 1048576);
}

TEST_F(MachineLimits, VersionOneHasAGroupPerController) {
  write("proc/self/cgroup", "5:memory:/a\n3:cpu,cpuacct:/a\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  write("sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(within_limits(hardware, folder()).memory, 4096);
  EXPECT_EQ(within_limits(hardware, folder()).cores, 64);
  write("sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(within_limits(hardware, folder()).cores, 1);
}

}  // namespace
}  // namespace profmill::test

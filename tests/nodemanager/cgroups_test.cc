// Plain folders stand in for version 2 here. The end-to-end tests use the machine's own.

#include "nodemanager/runtime/cgroups.h"

#include <unistd.h>

#include "support/support.h"

namespace heddle::nodemanager {
namespace {

class CgroupsV2Test : public testing::Test {
 protected:
  Cgroup ClaimIn(const std::string& group, const std::string& others = "") const {
    mounts.Write("cgroup.controllers", "cpu memory pids");
    mounts.Write(group + "/cgroup.procs", fmt::format("{}{}\n", others, getpid()));
    return Cgroup::Claim(mounts.path(), "0::/" + group + "\n");
  }

  std::string Read(const std::string& name) const { return mounts.Read(mounts.path() / name); }

  TempFolder mounts;
};

TEST_F(CgroupsV2Test, ADaemonThatIsAloneMovesToALeafBesideItsContainers) {
  const Cgroup child = ClaimIn("a.scope").Child("container_1");

  EXPECT_OK(child.Limit({.memory_bytes = 5, .vcores = 2, .max_cores = 0.5, .max_processes = 7}));

  EXPECT_EQ(Read("a.scope/heddle-daemon/cgroup.procs"), std::to_string(getpid()));
  for (const auto& [file, value] : {std::pair("memory.max", "5"),
                                    {"cpu.weight", "200"},
                                    {"cpu.max", "50000"},
                                    {"pids.max", "7"}}) {
    EXPECT_EQ(Read(fmt::format("a.scope/heddle-container_1/{}", file)), value);
  }
  mounts.Write("a.scope/heddle-container_1/memory.events", "oom 1\noom_kill 0\noom_group_kill 0\n");
  EXPECT_FALSE(child.HasRunOut());
  mounts.Write("a.scope/heddle-container_1/memory.events", "oom 1\noom_kill 1\n");
  EXPECT_TRUE(child.HasRunOut());
}

TEST_F(CgroupsV2Test, ASharedGroupOrAServicesIsLeftAlone) {
  EXPECT_EQ(ClaimIn("session.scope", "1\n").ToString(), "");
  EXPECT_EQ(ClaimIn("a.service").ToString(), "");
  EXPECT_EQ(ClaimIn("b.service/heddle-daemon").ToString(), mounts.path() / "b.service");
}

TEST_F(CgroupsV2Test, TheLeastLimitAboveCounts) {
  mounts.Write("a/memory.max", "1000\n");
  mounts.Write("a/b/memory.max", "max\n");
  mounts.Write("a/b/c/memory.max", "2000\n");

  EXPECT_EQ(Cgroup::MemoryLimit(mounts.path(), "0::/a/b/c\n"), 1000);
}

}  // namespace
}  // namespace heddle::nodemanager

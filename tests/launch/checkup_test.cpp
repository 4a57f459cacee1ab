#include "launch/doctor/checkup.h"

#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "machine/cpus.h"
#include "machine/memory.h"

namespace weft::launch {
namespace {

// A host's /proc, /sys and /dev, made up.
class FakeHost : public testing::Test {
 protected:
  FakeHost() {
    EXPECT_NE(mkdtemp(root_.data()), nullptr);
    put("/proc/meminfo", "MemTotal:        8388608 kB\nMemFree: 1 kB\n");
  }
  ~FakeHost() override {
    for (auto path = made_.rbegin(); path != made_.rend(); ++path) std::remove(path->c_str());
    rmdir(root_.c_str());
  }

  void put(const std::string& path, const std::string& text) {
    for (std::size_t end = 0; (end = path.find('/', end + 1)) != std::string::npos;) {
      mkdir(made_.emplace_back(root_ + path.substr(0, end)).c_str(), 0700);
    }
    std::FILE* file = std::fopen(made_.emplace_back(root_ + path).c_str(), "w");
    std::fputs(text.c_str(), file);
    std::fclose(file);
  }

  void use_cgroup_v2() {
    put("/proc/self/cgroup", "0::/job/step\n");
    put("/proc/self/mountinfo", "1 0 0:1 / /cg rw - cgroup2 cgroup2 rw\n");
  }

  // Those that need a cure.
  std::string faults() {
    std::string text;
    for (const Check& check : check_host(false, root_)) {
      if (!check.cure.empty()) text += check.state + "\n";
    }
    return text;
  }

  std::string root_ = testing::TempDir() + "weft-host-XXXXXX";

 private:
  std::vector<std::string> made_;
};

TEST_F(FakeHost, AVersion2LimitCountsAsReachedOnceItHasKilled) {
  use_cgroup_v2();
  put("/cg/job/step/memory.max", "max\n");
  put("/cg/job/memory.max", "536870912\n");
  put("/cg/job/memory.events", "max 40\noom 0\noom_kill 1\n");
  EXPECT_EQ(machine::memory_limits(root_).cgroup_bytes, 512 << 20);
  EXPECT_EQ(machine::memory_limits(root_).reached_bytes, std::nullopt);
  put("/cg/job/memory.events", "max 40\noom 2\noom_kill 1\n");
  EXPECT_NE(faults().find("a cgroup allows 512 MiB of 8 GiB, and has been full"),
            std::string::npos);
}

TEST_F(FakeHost, AVersion1LimitCountsAsReachedOnceItWasFull) {
  put("/proc/self/cgroup", "4:memory:/job\n0::/\n");
  put("/proc/self/mountinfo", "1 0 0:1 / /cg rw - cgroup cgroup rw,memory\n");
  put("/cg/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(machine::memory_limits(root_).cgroup_bytes, std::nullopt);
  put("/cg/job/memory.limit_in_bytes", "1048576\n");
  put("/cg/job/memory.max_usage_in_bytes", "524288\n");
  EXPECT_EQ(machine::memory_limits(root_).reached_bytes, std::nullopt);
  put("/cg/job/memory.max_usage_in_bytes", "1048576\n");
  EXPECT_EQ(machine::memory_limits(root_).reached_bytes, 1 << 20);
}

TEST_F(FakeHost, AQuotaBelowTheCpusIsNamed) {
  if (machine::allowed_cpus().size() < 2) GTEST_SKIP() << "this host has one CPU";
  use_cgroup_v2();
  put("/cg/job/cpu.max", "50000 100000\n");
  EXPECT_NE(faults().find("a quota lets only 1 of"), std::string::npos);
}

TEST_F(FakeHost, ADeviceThatIsDownOrOutOfReachIsNamed) {
  put("/sys/class/infiniband/mlx5_0/device/vendor", "");
  put("/sys/class/infiniband/mlx5_0/ports/1/state", "1: DOWN\n");
  EXPECT_NE(faults().find("mlx5_0 has no active port\nno file in /dev/inf"), std::string::npos);
  put("/sys/class/infiniband/mlx5_0/ports/2/state", "4: ACTIVE\n");
  put("/dev/infiniband/uverbs0", "");
  const std::string left = faults();
  EXPECT_EQ(left.find("port"), std::string::npos);
  EXPECT_EQ(left.find("/dev"), std::string::npos);
}

}  // namespace
}  // namespace weft::launch

// The CPUs that this process may use, found without hwloc.
#pragma once

#include <sched.h>

#include <optional>
#include <string>
#include <vector>

namespace weft::machine {

// Hardware threads, by the kernel's numbers.
using CpuList = std::vector<int>;

// The calling thread's affinity, in rising order. The kernel keeps it within the cgroup's cpuset.
CpuList allowed_cpus();

// The tightest CPU quota of this process's cgroup (v1 or v2) and its ancestors, rounded up to whole
// CPUs. `root` is put before every path that is read.
std::optional<int> cpu_quota(const std::string& root = "");

// How many CPUs can be kept busy, within both the affinity and the quota. At least 1.
int usable_cpus();

// A list in the form that sched_setaffinity takes.
std::vector<cpu_set_t> to_mask(const CpuList& cpus);

// A list as the kernel prints it: "0-3,8".
std::string to_text(CpuList cpus);
// "rank 3", or "ranks 0-3,8".
std::string ranks_text(const std::vector<int>& ranks);

}  // namespace weft::machine

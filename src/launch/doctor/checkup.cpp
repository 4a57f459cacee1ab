#include "launch/doctor/checkup.h"

#include <dlfcn.h>
#include <glob.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "base/error.h"
#include "base/text.h"
#include "diagnose/stack/debug_info.h"
#include "launch/process/pipe.h"
#include "machine/cpus.h"
#include "machine/devices.h"
#include "machine/memory.h"
#include "machine/pinning.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

template <typename Step>
pid_t start_trial(const Step& step) {
  const pid_t child = fork();
  if (child < 0) fail_system("start a process");
  if (child == 0) _exit(step() ? 0 : 1);
  return child;
}

bool has_passed(pid_t trial) {
  int status = -1;
  TEMP_FAILURE_RETRY(waitpid(trial, &status, 0));
  return status == 0;
}

// Between two children, as between ranks. A filter may kill the one that tries.
bool can_read_sibling() {
  const pid_t parent = getpid();
  Pipe is_ready = Pipe::open("try a single copy");
  const pid_t owner = start_trial([&] {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_PTRACER, parent, 0, 0, 0);
    is_ready.writer.reset();
    return pause() == 0;
  });
  is_ready.writer.reset();
  char byte = 0;
  TEMP_FAILURE_RETRY(read(is_ready.reader.get(), &byte, 1));
  const bool works = has_passed(start_trial([&] {
    prctl(PR_SET_DUMPABLE, 0);
    const iovec place{&byte, 1};
    return process_vm_readv(owner, &place, 1, &place, 1, 0) == 1;
  }));
  kill(owner, SIGKILL);
  has_passed(owner);
  return works;
}

std::vector<std::string> files_like(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

Check check_cores(const std::string& root) {
  const auto allowed = std::ssize(machine::allowed_cpus());
  const auto online = sysconf(_SC_NPROCESSORS_ONLN);
  if (const std::optional<int> quota = machine::cpu_quota(root); quota && *quota < allowed) {
    return {"cores", format("a quota lets only {} of {} CPUs be kept busy", *quota, allowed),
            format("Run at most {} ranks here, or raise it: Docker's --cpus, Kubernetes' "
                   "limits.cpu,\nsystemd's CPUQuota.",
                   *quota)};
  }
  if (allowed >= online) return {"cores", format("all {} CPUs, with no quota below that", allowed)};
  return {"cores", format("only {} of the host's {} CPUs are allowed", allowed, online),
          "For more, ask the batch system for them, or start from a shell that is not bound\n"
          "(`taskset -p $$` shows that)."};
}

Check check_memory(const std::string& root) {
  const machine::MemoryLimits limits = machine::memory_limits(root);
  const std::string host = machine::memory_text(limits.host_bytes);
  if (!limits.cgroup_bytes) return {"memory", host};
  const std::string state =
      format("a cgroup allows {} of {}", machine::memory_text(*limits.cgroup_bytes), host);
  if (!limits.reached_bytes) return {"memory", state};
  return {"memory", state + ", and has been full",
          "If ranks get killed, ask for more: Slurm's --mem, Docker's --memory."};
}

Check check_memory_lock(bool uses_fabric) {
  const std::optional<std::int64_t> bytes = machine::lock_limit_bytes();
  if (!bytes) return {"memory lock", "no limit"};
  const std::string state = format("a rank may lock only {} KiB (RLIMIT_MEMLOCK)", *bytes >> 10);
  if (!uses_fabric) return {"memory lock", state + ", which only RDMA needs"};
  return {"memory lock", state,
          "Long messages beyond that are copied, and a device may not open at all.\n"
          "Put `* - memlock unlimited` in /etc/security/limits.conf and log in again.\n"
          "Under Slurm, give slurmd's service LimitMEMLOCK=infinity; in Docker, use --ulimit "
          "memlock=-1."};
}

Check check_backtraces() {
  if (diagnose::can_read_debug_info()) return {"backtraces", "with files and lines"};
  return {"backtraces", "without files and lines, since libdw.so.1 is missing",
          "Install it; Debian's package is libdw1, and Red Hat's elfutils-libs."};
}

// Only verbs devices have ports to look at.
bool is_down(const std::string& device, const std::string& root) {
  const std::vector<std::string> states =
      files_like(format("{}/sys/class/infiniband/{}/ports/*/state", root, device));
  return !states.empty() && std::none_of(states.begin(), states.end(), [](const std::string& path) {
    return machine::read_file(path).find("ACTIVE") != std::string::npos;
  });
}

bool can_open_verbs(const std::string& root) {
  const std::vector<std::string> files = files_like(root + "/dev/infiniband/uverbs*");
  return std::any_of(files.begin(), files.end(), [](const std::string& path) {
    return access(path.c_str(), R_OK | W_OK) == 0;
  });
}

}  // namespace

Check check_single_copy(const std::string& root) {
  if (can_read_sibling()) return {"single copy", "works"};
  const auto refused = [](std::string_view by, std::string_view cure) {
    return Check{"single copy", format("process_vm_readv is refused by {}", by),
                 format("Long messages wait for their sender, and windows over a program's own "
                        "memory use messages.\n{}",
                        cure)};
  };
  const std::string scope = machine::read_file(root + "/proc/sys/kernel/yama/ptrace_scope");
  if (machine::leading_number(scope) > 1) {
    return refused(format("kernel.yama.ptrace_scope = {}", trimmed(scope)),
                   "Have root set that to 1 with sysctl; from 3, it takes a reboot.");
  }
  if (prctl(PR_GET_SECCOMP) > 0) {
    return refused("a seccomp filter",
                   "In Docker, add --cap-add SYS_PTRACE; for a service, SystemCallFilter=@ipc.");
  }
  return refused("the kernel",
                 "It needs CONFIG_CROSS_MEMORY_ATTACH, and no SELinux or AppArmor rule against "
                 "ptrace.");
}

std::vector<Check> check_devices(bool insists_on_fabric, const std::string& root) {
  const std::vector<std::string> devices = machine::rdma_devices(root + "/sys");
  std::vector<Check> checks{
      {"devices", devices.empty() ? "no RDMA device" : "RDMA on " + joined(devices, ", ")}};
  if (devices.empty() && !insists_on_fabric) return checks;
  for (const std::string& device : devices) {
    if (!is_down(device, root)) continue;
    checks.push_back(
        {"devices", format("{} has no active port", device),
         "Check its cable, and that a subnet manager runs; `rdma link` shows its state."});
  }
  if (!devices.empty() && !files_like(root + "/sys/class/infiniband/*").empty() &&
      !can_open_verbs(root)) {
    checks.push_back({"devices", "no file in /dev/infiniband can be opened",
                      "Install rdma-core, which loads ib_uverbs; give a container --device "
                      "/dev/infiniband."});
  }
  // Some of its providers take over signals as they load.
  if (!has_passed(start_trial([] { return dlopen("libfabric.so.1", RTLD_LAZY) != nullptr; }))) {
    checks.push_back({"devices", "libfabric.so.1 cannot be loaded",
                      "Install it, or add its folder to LD_LIBRARY_PATH; Debian's package is "
                      "libfabric1."});
  }
  if (!machine::open_mapping_events()) {
    checks.push_back({"devices", "long messages are copied, since userfaultfd is not allowed",
                      "It takes Linux 5.11, and in a container a seccomp profile that lets it "
                      "through."});
  }
  return checks;
}

std::vector<Check> check_host(bool insists_on_fabric, const std::string& root) {
  const bool uses_fabric = insists_on_fabric || !machine::rdma_devices(root + "/sys").empty();
  std::vector<Check> checks{check_single_copy(root), check_cores(root), check_memory(root),
                            check_memory_lock(uses_fabric)};
  for (Check& check : check_devices(insists_on_fabric, root)) checks.push_back(std::move(check));
  checks.push_back(check_backtraces());
  return checks;
}

std::string checks_text(const std::vector<std::string>& hosts,
                        const std::vector<std::vector<Check>>& checks) {
  struct Shared {
    Check check;
    std::vector<std::string> hosts;
  };
  std::vector<Shared> rows;
  for (std::size_t host = 0; host < hosts.size(); ++host) {
    for (const Check& check : checks[host]) {
      auto row = std::find_if(rows.begin(), rows.end(),
                              [&](const Shared& other) { return other.check == check; });
      if (row == rows.end()) {
        const auto last = std::find_if(rows.rbegin(), rows.rend(), [&](const Shared& other) {
          return other.check.subject == check.subject;
        });
        row = rows.insert(last == rows.rend() ? rows.end() : last.base(), {check});
      }
      row->hosts.push_back(hosts[host]);
    }
  }
  std::string text;
  for (const auto& [check, where] : rows) {
    text +=
        format("{:<4}  {:<11}  {}{}\n", check.cure.empty() ? "ok" : "NOTE", check.subject,
               check.state, where.size() == hosts.size() ? "" : " (" + joined(where, ", ") + ")");
    for (const std::string_view line : words_of(check.cure, "\n")) {
      text += format("{:21}{}\n", "", line);
    }
  }
  return text;
}

}  // namespace weft::launch

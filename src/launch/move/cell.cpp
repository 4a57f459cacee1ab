#include "launch/move/cell.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>

#include "base/error.h"
#include "launch/move/family.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

// When ids wrap around, the kernel starts again at 300.
constexpr int kFirstFreeId = 300;
// Below the smallest usual limit, with room for threads.
constexpr int kIdsForRanks = 30'000;

Descriptor pidfd_of(pid_t process) {
  return Descriptor::checked(static_cast<int>(syscall(SYS_pidfd_open, process, 0)),
                             "open a process");
}

// A raw copy of an agent that may have threads, so it makes only system calls.
[[noreturn]] void hold_namespace(int tether) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "weft-cell");
  keep_only({&tether, 1});
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) close(stream);
  signal(SIGCHLD, SIG_IGN);
  // The host's later mounts, such as an automounter's, still arrive.
  const bool is_ready = mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0 &&
                        mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, "") == 0;
  int error = is_ready ? 0 : errno;
  if (write(tether, &error, sizeof error) > 0) TEMP_FAILURE_RETRY(read(tether, &error, 1));
  TEMP_FAILURE_RETRY(wait(nullptr));  // for all, since SIGCHLD is ignored
  for (;;) syscall(SYS_exit_group, 0);
}

[[noreturn]] void refuse_cell(int error) {
  fail(ErrorClass::kOther,
       "a rank cannot have a PID namespace: {}\n"
       "That takes root or CAP_SYS_ADMIN, and Linux 5.9 or later.",
       std::strerror(error));
}

}  // namespace

void keep_only(std::span<int> descriptors) {
  std::sort(descriptors.begin(), descriptors.end());
  int next = STDERR_FILENO + 1;
  for (const int kept : descriptors) {
    if (kept < next) continue;
    if (kept > next) syscall(SYS_close_range, next, kept - 1, 0);
    fcntl(kept, F_SETFD, 0);
    next = kept + 1;
  }
  syscall(SYS_close_range, next, ~0U, 0);
}

Cell::Cell() {
  if (machine::link_target("/proc/self") != format("{}", getpid())) {
    fail(ErrorClass::kOther, "/proc is that of another PID namespace than mpirun's");
  }
  if (syscall(SYS_close_range, ~0U, ~0U, 0) != 0) refuse_cell(errno);
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) fail_system("start a rank");
  tether_.reset(ends[0]);
  Descriptor theirs(ends[1]);
  first_ = static_cast<pid_t>(syscall(SYS_clone, CLONE_NEWPID | CLONE_NEWNS | SIGCHLD, 0, 0, 0, 0));
  if (first_ == 0) hold_namespace(theirs.get());
  if (first_ < 0) refuse_cell(errno);
  theirs.reset();
  int error = ESRCH;
  TEMP_FAILURE_RETRY(read(tether_.get(), &error, sizeof error));
  if (error != 0) refuse_cell(error);
  first_file_ = pidfd_of(first_);
}

pid_t Cell::start_inside(const std::function<pid_t()>& start) const {
  const Descriptor own = pidfd_of(getpid());
  if (setns(first_file_.get(), CLONE_NEWPID) != 0) refuse_cell(errno);
  const pid_t child = start();
  const int error = errno;
  if (setns(own.get(), CLONE_NEWPID) != 0) refuse_cell(errno);
  errno = error;
  return child;
}

// CRIU saves only a whole session, and a change of mounts loses the directory.
bool Cell::enter() const {
  char directory[PATH_MAX];
  const bool has_directory = getcwd(directory, sizeof directory) != nullptr;
  return setsid() >= 0 && setns(first_file_.get(), CLONE_NEWNS) == 0 &&
         (!has_directory || chdir(directory) == 0);
}

void Cell::reserve_low_ids(int rank) const {
  const int first_id = kFirstFreeId + rank % kIdsForRanks;
  const std::string last_id = format("{}", first_id - 1);
  const pid_t child = start_inside([&] {
    const pid_t forked = fork();
    if (forked != 0) return forked;
    const int file = open("/proc/sys/kernel/ns_last_pid", O_WRONLY);
    if (file >= 0 && write_all(file, last_id)) _exit(0);
    // A container may forbid that write.
    for (pid_t used = 0; used < first_id - 1; waitpid(used, nullptr, 0)) {
      if ((used = fork()) <= 0) _exit(0);
    }
    _exit(0);
  });
  if (child < 0) fail_system("start a rank");
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
}

std::optional<pid_t> Cell::find_lodger() const {
  const auto space_of = [](pid_t process) {
    return machine::link_target(format("/proc/{}/ns/pid", process));
  };
  const std::string space = space_of(first_);
  for (const pid_t child : children_of(getpid())) {
    if (child != first_ && !space.empty() && space_of(child) == space) return child;
  }
  return std::nullopt;
}

bool Cell::has_orphans() const { return !children_of(first_).empty(); }

void Cell::kill() const { syscall(SYS_pidfd_send_signal, first_file_.get(), SIGKILL, nullptr, 0); }

}  // namespace weft::launch

#include "launch/process/guard.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.h"
#include "base/log.h"
#include "launch/clock.h"
#include "launch/failure.h"
#include "launch/process/descendants.h"
#include "machine/threads.h"

namespace weft::launch {
namespace {

constexpr Milliseconds kSweepLimitMs = 10'000;
constexpr useconds_t kSweepPauseUs = 10'000;

// Otherwise the launcher's own files would take these numbers, and ranks would inherit them.
void open_closed_streams() {
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) fail_system("open /dev/null");
  }
}

// The soft limit also bounds the descriptors that may be in flight to ranks.
rlimit raise_descriptor_limit() {
  rlimit original{};
  getrlimit(RLIMIT_NOFILE, &original);
  const rlimit raised{original.rlim_max, original.rlim_max};
  setrlimit(RLIMIT_NOFILE, &raised);
  return original;
}

bool lacks_terminal() {
  const Descriptor terminal(open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  return !terminal && errno == ENXIO;
}

[[noreturn]] void become_agent(const Guarded& process,
                               const std::function<int(const Guarded&)>& agent) {
  prctl(PR_SET_PDEATHSIG, guard_death_signal());
  if (getppid() != process.guard) _exit(kStatusFailure);
  if (lacks_terminal()) setpgid(0, 0);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME, "weft-agent");  // so that killing mpirun by name leaves one to clean up
  // The agent must neither stop nor die of its input and output.
  for (const int number : {SIGPIPE, SIGXFSZ, SIGTTIN, SIGTTOU}) block_signal(number);
  try {
    _exit(agent(process));
  } catch (const std::exception&) {
    const Verdict verdict = current_verdict();
    report(verdict.text);
    _exit(verdict.status);
  }
}

class Guard {
 public:
  Guard(const Signals& signals, pid_t agent, const std::function<void()>& errand)
      : signals_(signals), agent_(agent), errand_(errand) {}

  // Returns the agent's wait status.
  int wait_for_agent() {
    for (;;) {
      pollfd readable{signals_.descriptor(), POLLIN};
      poll(&readable, 1, -1);
      while (const std::optional<Signal> signal = signals_.try_take()) {
        if (signal->number == errand_signal()) {
          if (signal->sender != agent_) continue;
          errand_();
          kill(agent_, errand_signal());
        } else if (signal->number != SIGCHLD) {
          pass_on(*signal);
        } else if (const std::optional<int> status = reap()) {
          return *status;
        }
      }
    }
  }

  [[nodiscard]] bool was_interrupted() const { return was_interrupted_; }

 private:
  void pass_on(const Signal& signal) {
    if (signal.number == SIGINT) was_interrupted_ = true;
    if (is_users_signal(signal.number)) return queue_signal(agent_, signal.number);
    if (!signal.from_keyboard) kill(agent_, signal.number);
    if (signal.number == SIGTSTP) {
      suffer_signal(SIGTSTP);
      kill(agent_, SIGCONT);  // needed if the kernel did not stop us, as no shell controls the job
    }
  }

  // As a container's first process, the guard inherits other children too.
  [[nodiscard]] std::optional<int> reap() const {
    int status = 0;
    for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (child == agent_) return status;
    }
    return std::nullopt;
  }

  const Signals& signals_;
  pid_t agent_;
  const std::function<void()>& errand_;
  bool was_interrupted_ = false;
};

void kill_orphans() {
  const Milliseconds limit = from_now(kSweepLimitMs);
  while (machine::has_children() && now_ms() < limit && signal_descendants(SIGKILL)) {
    usleep(kSweepPauseUs);
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
}

}  // namespace

bool Guarded::is_guards_death(const Signal& signal) const {
  return signal.number == guard_death_signal() && getppid() != guard;
}

bool Guarded::is_for_the_ranks(const Signal& signal) const {
  return is_users_signal(signal.number) && signal.sender == guard;
}

void Guarded::start_errand() const {
  if (getppid() == guard) kill(guard, errand_signal());
}

bool Guarded::is_end_of_errand(const Signal& signal) const {
  return signal.number == errand_signal() && signal.sender == guard;
}

int run_guarded(const std::function<int(const Guarded&)>& agent,
                const std::function<void()>& errand) {
  open_closed_streams();
  const Signals signals;
  const Guarded process{signals, {signals.original_mask(), raise_descriptor_limit()}, getpid()};

  // After `tee log & exec mpirun ...` there are children that are not the job's to kill.
  const bool adopts_orphans = !machine::has_children();
  if (adopts_orphans) prctl(PR_SET_CHILD_SUBREAPER, 1);

  const pid_t child = fork();
  if (child < 0) fail_system("start the job");
  if (child == 0) become_agent(process, agent);

  Guard guard(signals, child, errand);
  const int status = guard.wait_for_agent();
  if (WIFSIGNALED(status)) {
    if (adopts_orphans) kill_orphans();
    report(format("the job ended because mpirun's process {} (weft-agent) was killed by {}", child,
                  signal_name(WTERMSIG(status))));
    return kStatusSignal + WTERMSIG(status);
  }
  // A shell abandons its script after Ctrl-C only if the command died of it.
  if (guard.was_interrupted() && WEXITSTATUS(status) == kStatusSignal + SIGINT) {
    suffer_signal(SIGINT);
  }
  return WEXITSTATUS(status);
}

}  // namespace weft::launch

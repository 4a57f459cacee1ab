#include "launch/process/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>

namespace weft::launch {
namespace {

constexpr int kEndingSignals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGXCPU};

// Its value is the number of the signal that it stands for.
int queued_signal() { return SIGRTMIN + 2; }

void add_unless_ignored(sigset_t& set, int number) {
  struct sigaction action {};
  sigaction(number, nullptr, &action);
  if (action.sa_handler != SIG_IGN) sigaddset(&set, number);
}

void change_mask(int how, int number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  pthread_sigmask(how, &set, nullptr);
}

}  // namespace

bool is_ending_signal(int number) {
  return std::count(std::begin(kEndingSignals), std::end(kEndingSignals), number) > 0;
}

int guard_death_signal() { return SIGRTMIN; }

int errand_signal() { return SIGRTMIN + 1; }

Signals::Signals() {
  signal(SIGCHLD, SIG_DFL);  // if it were ignored, exit statuses would be lost
  sigset_t set;
  sigemptyset(&set);
  for (const int number : kEndingSignals) add_unless_ignored(set, number);
  for (const int number : {SIGUSR1, SIGUSR2, SIGTSTP}) add_unless_ignored(set, number);
  for (const int number :
       {SIGCHLD, SIGCONT, SIGWINCH, guard_death_signal(), errand_signal(), queued_signal()}) {
    sigaddset(&set, number);
  }
  pthread_sigmask(SIG_BLOCK, &set, &original_mask_);
  signalfd_ = Descriptor::checked(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK), "watch signals");
}

std::optional<Signal> Signals::try_take() const {
  signalfd_siginfo info{};
  if (read(signalfd_.get(), &info, sizeof info) != sizeof info) return std::nullopt;
  int number = static_cast<int>(info.ssi_signo);
  if (number == queued_signal() && info.ssi_code == SI_QUEUE) number = info.ssi_int;
  const bool has_key = number == SIGINT || number == SIGQUIT || number == SIGTSTP;
  return Signal{number, static_cast<pid_t>(info.ssi_pid), has_key && info.ssi_code == SI_KERNEL};
}

void queue_signal(pid_t process, int number) {
  // The user's queue may be full.
  if (sigqueue(process, queued_signal(), {.sival_int = number}) != 0) kill(process, number);
}

void block_signal(int number) { change_mask(SIG_BLOCK, number); }

void suffer_signal(int number) {
  raise(number);
  change_mask(SIG_UNBLOCK, number);
  change_mask(SIG_BLOCK, number);
}

}  // namespace weft::launch

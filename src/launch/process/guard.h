// No process can clean up after its own SIGKILL, so the launcher is two. The one that the shell
// started is the guard: it passes signals on and waits. Its child, the agent, runs the job. When
// either dies, the other kills every process of the job.
//
// With a terminal, both stay in the shell's process group with the ranks, so that the terminal
// treats the job as it does any pipeline. Without one, the agent and the ranks have a group of
// their own: nothing tells a signal to a group from one to a process, so they would get it twice.
#pragma once

#include <sys/resource.h>

#include <functional>

#include "launch/process/signals.h"

namespace weft::launch {

// What the launcher changed for itself, as it was before.
struct Inheritance {
  sigset_t signal_mask;
  rlimit descriptor_limit;
};

// The agent's process.
struct Guarded {
  [[nodiscard]] bool is_guards_death(const Signal& signal) const;
  // SIGUSR1 or SIGUSR2. One that was sent to both the guard and the agent counts once.
  [[nodiscard]] bool is_for_the_ranks(const Signal& signal) const;
  // Has the guard run its errand, and answer with a signal.
  void start_errand() const;
  [[nodiscard]] bool is_end_of_errand(const Signal& signal) const;

  const Signals& signals;
  Inheritance inheritance;
  pid_t guard;
};

// Runs `agent` in a child, and returns its exit status. What it throws is reported. `errand` is
// what the agent may have the guard do.
int run_guarded(
    const std::function<int(const Guarded&)>& agent, const std::function<void()>& errand = [] {});

}  // namespace weft::launch

// What the other threads of this process are doing, as far as /proc tells. Whatever cannot be read
// counts as busy.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <vector>

namespace weft::machine {

struct OtherThreads {
  // One of them runs, or will again without the help of another: it sleeps for a time, waits for a
  // file or another process, or could be woken by a signal handler of the program's.
  bool one_may_run = true;
  // For each of the rest, its id and how often it has given up a CPU.
  std::vector<std::uint64_t> marks;
  // Other than for a fault or an interrupt.
  bool catches_signals = true;
  bool is_traced = false;
};

// Leaves out the library's own threads and the `known` ones, among which is the caller.
OtherThreads look_at_other_threads(std::span<const pid_t> known);

// Whether this process has a child, running or not yet waited for.
bool has_children();

// Whether a signal or a debugger has stopped that process.
bool is_stopped(pid_t process);

}  // namespace weft::machine

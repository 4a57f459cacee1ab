// The signals that the launcher acts on. It blocks them and reads them in turn; it installs no
// handler, so a rank needs only the old mask to start as it would from the shell.
#pragma once

#include <csignal>
#include <optional>

#include "base/descriptor.h"

namespace weft::launch {

struct Signal {
  int number;
  pid_t sender;
  // From a key on the terminal, so that the whole process group has it, ranks included.
  bool from_keyboard;
};

// Whether the signal asks the job to end.
bool is_ending_signal(int number);
inline bool is_users_signal(int number) { return number == SIGUSR1 || number == SIGUSR2; }

// What the kernel sends the agent when its guard dies.
int guard_death_signal();
// By which the agent calls on the guard, and the guard answers.
int errand_signal();

class Signals {
 public:
  // Blocks them for good. One that was ignored, as under nohup, stays ignored. After a fork, each
  // process reads its own.
  Signals();

  [[nodiscard]] const sigset_t& original_mask() const { return original_mask_; }
  [[nodiscard]] int descriptor() const { return signalfd_.get(); }
  [[nodiscard]] std::optional<Signal> try_take() const;

 private:
  sigset_t original_mask_{};
  Descriptor signalfd_;
};

// To a process that reads `Signals`. Unlike `kill`, it is not merged with one that is still unread.
void queue_signal(pid_t process, int number);
void block_signal(int number);
// Has the signal take its default action on this process now.
void suffer_signal(int number);

}  // namespace weft::launch

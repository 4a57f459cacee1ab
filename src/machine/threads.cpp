#include "machine/threads.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <charconv>
#include <csignal>

#include "base/format.h"
#include "base/text.h"
#include "machine/system_files.h"

namespace weft::machine {
namespace {

constexpr std::uint64_t bit_of_signal(int signal) { return std::uint64_t{1} << (signal - 1); }

// Runtimes catch these to print a backtrace or to stop the program, and the C library keeps the
// last two for itself.
constexpr std::uint64_t kSignalsThatEnd =
    bit_of_signal(SIGINT) | bit_of_signal(SIGQUIT) | bit_of_signal(SIGILL) |
    bit_of_signal(SIGTRAP) | bit_of_signal(SIGABRT) | bit_of_signal(SIGBUS) |
    bit_of_signal(SIGFPE) | bit_of_signal(SIGSEGV) | bit_of_signal(SIGSYS) |
    bit_of_signal(SIGXCPU) | bit_of_signal(SIGXFSZ) | bit_of_signal(32) | bit_of_signal(33);

// All ones if it is none.
std::uint64_t number_in_base(std::string_view text, int base) {
  if (text.starts_with("0x")) text.remove_prefix(2);
  std::uint64_t number = ~std::uint64_t{0};
  std::from_chars(text.begin(), text.end(), number, base);
  return number;
}

std::vector<pid_t> thread_ids() {
  std::vector<pid_t> ids;
  for (const std::string& name : names_in("/proc/self/task")) {
    if (const std::optional<int> id = whole_number(name)) ids.push_back(*id);
  }
  std::sort(ids.begin(), ids.end());
  return ids;
}

// Whether only another thread of this process can end the system call that this line describes.
bool is_parked(std::string_view call, std::span<const pid_t> ids, bool catches_signals) {
  const std::vector<std::string_view> words = words_of(call);
  if (words.size() < 5 || whole_number(words[0]) != SYS_futex) return false;
  const auto operation = static_cast<int>(number_in_base(words[2], 16));
  const int command = operation & FUTEX_CMD_MASK;
  const bool has_timeout = number_in_base(words[4], 16) != 0;
  if ((command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) || has_timeout) return false;
  // A handler may post a semaphore, and an interpreter runs its own once a wait is interrupted.
  if ((operation & FUTEX_PRIVATE_FLAG) != 0) return !catches_signals;
  // pthread_join waits for the kernel to clear a word that holds the thread's id.
  return std::binary_search(ids.begin(), ids.end(),
                            static_cast<pid_t>(number_in_base(words[3], 16)));
}

}  // namespace

OtherThreads look_at_other_threads(std::span<const pid_t> known) {
  OtherThreads others;
  const TaskStatus own("/proc/thread-self");
  others.catches_signals = (number_in_base(own.field("SigCgt"), 16) & ~kSignalsThatEnd) != 0;
  others.is_traced = !own.field("TracerPid").empty() && own.field("TracerPid") != "0";

  const std::vector<pid_t> ids = thread_ids();
  // This /proc may be of another PID namespace.
  for (const pid_t id : known) {
    if (!std::binary_search(ids.begin(), ids.end(), id)) return others;
  }
  for (const pid_t id : ids) {
    if (std::find(known.begin(), known.end(), id) != known.end()) continue;
    const std::string folder = format("/proc/self/task/{}", id);
    // In this order: a thread that is parked at two looks, and ran between, has another count.
    const std::string call = read_file(folder + "/syscall");
    const TaskStatus status(folder);
    // A program's own threads have its file's name, which holds no slash.
    if (status.field("Name").starts_with("weft/") || status.field("State").starts_with('Z'))
      continue;
    if (!status.field("State").starts_with('S') || !is_parked(call, ids, others.catches_signals)) {
      return others;
    }
    others.marks.push_back(id);
    others.marks.push_back(number_in_base(status.field("voluntary_ctxt_switches"), 10));
  }
  // One that has ended meanwhile may have started another.
  others.one_may_run = thread_ids() != ids;
  return others;
}

bool has_children() {
  siginfo_t child{};
  return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

bool is_stopped(pid_t process) {
  const TaskStatus status(format("/proc/{}", process));
  return status.field("State").starts_with('T') || status.field("State").starts_with('t');
}

}  // namespace weft::machine

#include "runtime/crash_handler.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstring>

#include "control/wire.h"
#include "diagnose/stack/capture.h"

// Present if the program is linked with a Java virtual machine.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak]] int JNI_CreateJavaVM(void**, void**, void*);

namespace weft::runtime {
namespace {

constexpr std::array kFatalSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
// Only what is touched takes memory. The program's own handlers may run on it too, and so it has
// the size of a usual stack.
constexpr std::size_t kSignalStackBytes = std::size_t{8} << 20;
constexpr std::size_t kGuardBytes = std::size_t{64} << 10;
// How far below the stack pointer a function may write.
constexpr std::uintptr_t kRedZoneBytes = 4096;
// The longest that a thread which crashes second waits for the first one's report.
constexpr int kReportPatienceMs = 30'000;

struct CrashWatch {
  bootstrap::Bootstrap* launcher;
  pid_t process;
  std::uintptr_t stack_top;  // a frame of the thread that has the second stack
  std::array<struct sigaction, kFatalSignals.size()> before;
  // The thread that reports owns the members below. 0 before it, and kReported after.
  std::atomic<pid_t> reporter;
  volatile std::sig_atomic_t is_unwinding;
  sigjmp_buf after_unwinding;
  diagnose::RawStack stack;
  std::size_t header_bytes;  // that begin every Crash message, and are in `packet` already
  std::array<char, control::kMaxTextBytes> packet;
};
constexpr pid_t kReported = -1;
constinit CrashWatch crash_watch{};

#if defined(__x86_64__)
auto& program_counter(mcontext_t& registers) { return registers.gregs[REG_RIP]; }
auto& stack_pointer(mcontext_t& registers) { return registers.gregs[REG_RSP]; }
void undo_call(mcontext_t& registers) {
  program_counter(registers) = *reinterpret_cast<const greg_t*>(stack_pointer(registers)) - 1;
  stack_pointer(registers) += sizeof(greg_t);
}
#elif defined(__aarch64__)
auto& program_counter(mcontext_t& registers) { return registers.pc; }
auto& stack_pointer(mcontext_t& registers) { return registers.sp; }
void undo_call(mcontext_t& registers) { registers.pc = registers.regs[30] - 1; }
#endif

// All from the stack pointer up to the stack's top is memory, unless the stack has overflowed.
bool is_stack_overflow(std::uintptr_t address, std::uintptr_t pointer) {
  constexpr std::uintptr_t kLargestStackBytes = std::uintptr_t{1} << 38;
  const bool is_known = crash_watch.stack_top - pointer < kLargestStackBytes;
  return address >= pointer - kRedZoneBytes &&
         address < (is_known ? crash_watch.stack_top : pointer + kRedZoneBytes);
}

control::Fault fault_of(const siginfo_t& facts, mcontext_t& registers) {
  using Kind = control::Fault::Kind;
  control::Fault fault{crash_watch.launcher->identity().rank, facts.si_signo, facts.si_code};
  if (facts.si_code <= 0) {
    fault.kind = facts.si_pid == crash_watch.process ? Kind::kRaised : Kind::kSent;
    fault.subject = facts.si_pid;
    return fault;
  }
  fault.subject = reinterpret_cast<std::uintptr_t>(facts.si_addr);
  if (fault.signal == SIGSEGV && is_stack_overflow(fault.subject, stack_pointer(registers))) {
    fault.kind = Kind::kStackOverflow;
  }
  return fault;
}

// The stack may be damaged. A fault on the way comes back here, with the frames up to there.
void unwind_carefully(const control::Fault& fault, mcontext_t& registers) {
  const auto counter = program_counter(registers);
  const auto pointer = stack_pointer(registers);
  sigset_t faults;
  sigemptyset(&faults);
  sigaddset(&faults, SIGSEGV);
  sigaddset(&faults, SIGBUS);
  if (sigsetjmp(crash_watch.after_unwinding, 1) == 0) {
    crash_watch.is_unwinding = 1;
    sigset_t blocked;
    pthread_sigmask(SIG_UNBLOCK, &faults, &blocked);
    // No table describes the place that a bad function pointer leads to.
    if (fault.signal == SIGSEGV && fault.code > 0 && fault.subject == std::uint64_t(counter)) {
      undo_call(registers);
    }
    diagnose::capture_interrupted(crash_watch.stack);
    pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  }
  crash_watch.is_unwinding = 0;
  program_counter(registers) = counter;
  stack_pointer(registers) = pointer;
}

void report_crash(const siginfo_t& facts, mcontext_t& registers) {
  const control::Fault fault = fault_of(facts, registers);
  unwind_carefully(fault, registers);
  std::memcpy(&crash_watch.packet[crash_watch.header_bytes], &fault, sizeof fault);
  const std::size_t start = crash_watch.header_bytes + sizeof fault;
  std::span<const std::uintptr_t> frames = crash_watch.stack.addresses();
  std::size_t bytes = 0;
  while ((bytes = diagnose::write_located(frames, std::span(crash_watch.packet).subspan(start))) ==
         0) {
    frames = frames.first(frames.size() / 2);
  }
  crash_watch.launcher->report_crash({crash_watch.packet.data(), start + bytes});
}

void on_fatal_signal(int signal, siginfo_t* facts, void* context) {
  const int error = errno;
  // A program that puts this handler back with signal() loses the flag, and these are then rubbish.
  struct sigaction present {};
  if (sigaction(signal, nullptr, &present) != 0 || (present.sa_flags & SA_SIGINFO) == 0)
    facts = nullptr;
  // A forked child is not the rank. A handler that calls this one may leave the facts out.
  if (getpid() == crash_watch.process && facts != nullptr && context != nullptr) {
    pid_t reporter = 0;
    if (crash_watch.reporter.compare_exchange_strong(reporter, gettid())) {
      report_crash(*facts, static_cast<ucontext_t*>(context)->uc_mcontext);
      crash_watch.reporter = kReported;
    } else if (reporter == gettid()) {
      if (crash_watch.is_unwinding != 0) siglongjmp(crash_watch.after_unwinding, 1);
    } else {
      for (int ms = 0; ms < kReportPatienceMs && crash_watch.reporter != kReported; ++ms) {
        usleep(1000);
      }
    }
  }
  for (std::size_t index = 0; index < kFatalSignals.size(); ++index) {
    if (kFatalSignals[index] == signal) sigaction(signal, &crash_watch.before[index], nullptr);
  }
  // An instruction that faulted runs again and faults again, so a core dump shows just that.
  const bool recurs = facts != nullptr && facts->si_code > 0 && signal != SIGTRAP &&
                      !(signal == SIGBUS && facts->si_code == BUS_MCEERR_AO);
  if (!recurs) raise(signal);
  errno = error;
}

bool may_take(int signal) {
  // The kernel is asked, since ThreadSanitizer's sigaction does not tell of its own handlers.
  struct {
    void* handler;
    std::uint64_t rest[3];
  } action{};
  if (syscall(SYS_rt_sigaction, signal, nullptr, &action, sizeof(std::uint64_t)) != 0) return false;
  Dl_info owner{};
  return action.handler == nullptr || (dladdr(action.handler, &owner) != 0 &&
                                       std::strstr(owner.dli_fname, "libgfortran") != nullptr);
}

void add_signal_stack() {
  stack_t present{};
  if (sigaltstack(nullptr, &present) != 0 || (present.ss_flags & SS_DISABLE) == 0) return;
  void* pages = mmap(nullptr, kSignalStackBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return;
  mprotect(pages, kGuardBytes, PROT_NONE);
  const stack_t added{.ss_sp = pages, .ss_size = kSignalStackBytes};
  sigaltstack(&added, nullptr);
}

}  // namespace

void watch_for_crashes(bootstrap::Bootstrap& launcher) {
  // A machine that starts later would pass its own crashes on to here, and write no log of them.
  if (JNI_CreateJavaVM != nullptr) return;
  launcher.prepare_for_crash();
  crash_watch.launcher = &launcher;
  crash_watch.process = getpid();
  crash_watch.stack_top = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  const std::string empty = control::encode(control::Crash{});
  crash_watch.header_bytes =
      empty.copy(crash_watch.packet.data(), empty.size() - to_wire(control::Crash{}).size());

  struct sigaction action {};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  // The SIGTERM that ends the job must not cut a report short.
  sigfillset(&action.sa_mask);
  for (std::size_t index = 0; index < kFatalSignals.size(); ++index) {
    if (!may_take(kFatalSignals[index])) continue;
    if (kFatalSignals[index] == SIGSEGV) add_signal_stack();
    sigaction(kFatalSignals[index], &action, &crash_watch.before[index]);
  }
}

}  // namespace weft::runtime

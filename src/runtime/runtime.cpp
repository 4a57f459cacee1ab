#include "runtime/runtime.h"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <mutex>

#include "base/error.h"
#include "base/log.h"
#include "bootstrap/bootstrap.h"
#include "device/watch.h"
#include "machine/host.h"
#include "runtime/crash_handler.h"
#include "runtime/python.h"

namespace weft::runtime {
namespace {

constinit std::mutex use_mutex;
constinit bootstrap::Bootstrap* launcher = nullptr;
constinit world::Job* job = nullptr;
constinit int uses = 0;
constinit pthread_t first_user{};
constinit pid_t rank_process = 0;
constinit bool threaded = false;
constinit std::array<bool*, 2> threaded_flags{};  // by Interface

// After the program's own exit handlers, which may still use MPI. A forked child is not the rank.
[[gnu::destructor]] void announce_exit() {
  if (job != nullptr && getpid() == rank_process) job->process().announce_exit();
}

// A thread of one interface may finish the other's operations, so both lock or neither does.
void start_locking() {
  if (threaded) return;
  threaded = true;
  for (bool* flag : threaded_flags) {
    if (flag != nullptr) *flag = true;
  }
  job->process().engine().enable_threads();
}

void watch_for_failures() {
  if (job->process().settings().crash_handler != 0) watch_for_crashes(*launcher);
  const bootstrap::Identity& identity = launcher->identity();
  if (identity.size > 1 || !identity.parent_port.empty()) watch_python();
}

}  // namespace

world::Job& begin_use(Interface interface, bool wants_threads, bool& is_threaded) {
  const std::lock_guard guard(use_mutex);
  bool*& flag = threaded_flags[static_cast<int>(interface)];
  if (flag != nullptr && flag != &is_threaded) {
    fail(ErrorClass::kAbi,
         "this process has started MPI already, through another binary interface\n"
         "Build the program and all its libraries with one MPI's compiler wrappers.");
  }
  if (launcher == nullptr) launcher = bootstrap::connect().release();
  if (interface == Interface::kShmem && launcher->identity().survives_failures) {
    fail(ErrorClass::kOther,
         "OpenSHMEM cannot report a failed PE\nRun this program without --with-ft.");
  }
  if (job == nullptr) {
    job = new world::Job(*launcher);
    device::decide_on_watching(job->process().settings());
  }
  if (rank_process == 0) watch_for_failures();
  if (flag == nullptr) {
    flag = &is_threaded;
    is_threaded = threaded;
  }
  if (uses++ == 0) {
    launcher->set_in_use(true);
    job->process().come_back();
    first_user = pthread_self();
    rank_process = getpid();
  }
  // Locking cannot start while another thread may be inside a call without it.
  if (wants_threads && pthread_equal(first_user, pthread_self()) != 0) start_locking();
  return *job;
}

void end_use() {
  const std::lock_guard guard(use_mutex);
  if (--uses != 0) return;
  job->process().leave();
  launcher->set_in_use(false);
}

bool is_in_use() {
  const std::lock_guard guard(use_mutex);
  return uses > 0;
}

void enable_threads() {
  const std::lock_guard guard(use_mutex);
  start_locking();
}

rma::Resources& rma_resources() {
  static rma::Resources& never_destroyed = *new rma::Resources(job->process().engine());
  return never_destroyed;
}

void abort_rank(int status, std::string_view text) {
  std::fflush(nullptr);
  report(format("rank {} on {}{}", launcher->identity().rank, machine::host_name(), text));
  _exit(control::exit_status_of(status));
}

void abort_job(int status, std::string_view text) {
  const std::string host = machine::host_name();
  if (launcher == nullptr) {
    // Claiming the rank now gets the message printed once, however many ranks share the mistake.
    try {
      launcher = bootstrap::connect().release();
    } catch (const Error&) {
      std::fflush(nullptr);
      report(format("process {} on {}{}", getpid(), host, text));
      _exit(status % 256 == 0 ? 1 : status);
    }
  }
  launcher->abort_job(status, format("rank {} on {}{}", launcher->identity().rank, host, text));
  __builtin_unreachable();  // g++ does not trust a virtual function's [[noreturn]]
}

}  // namespace weft::runtime

#include "mpi/library.h"

#include <mutex>
#include <utility>

#include "base/error.h"
#include "mpi/checked/checked.h"
#include "mpi/entry/observed_call.h"
#include "runtime/runtime.h"

namespace weft::mpi {
namespace {

constinit std::mutex start_mutex;
void (*start_hook)() = nullptr;

}  // namespace

constinit Library library;

world::Process& begin_use(bool threaded) {
  const std::lock_guard guard(start_mutex);
  world::Job& job = runtime::begin_use(runtime::Interface::kMpi, threaded, library.threaded);
  if (library.job == nullptr) {
    library.job = &job;
    start_profile(job.process());
  }
  checked::begin_if_wanted(process());
  if (start_hook != nullptr) std::exchange(start_hook, nullptr)();
  return process();
}

void end_use() { runtime::end_use(); }

void enable_threads() { runtime::enable_threads(); }

void call_when_started(void (*hook)()) {
  const std::lock_guard guard(start_mutex);
  if (library.job != nullptr) return hook();
  start_hook = hook;
}

void fail_not_started() {
  if (library.finalized) fail(ErrorClass::kOther, "MPI_Finalize has been called already");
  fail(ErrorClass::kOther, "MPI_Init has not been called\nCall it first, at the start of main.");
}

const Settings& settings() {
  if (library.job != nullptr) [[likely]]
    return library.job->process().settings();
  static const Settings from_environment = Settings::from_environment();
  return from_environment;
}

void abort_job(int status, std::string_view text) { runtime::abort_job(status, text); }

}  // namespace weft::mpi

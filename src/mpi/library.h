// The process-wide state behind the MPI calls. What they share with OpenSHMEM is in runtime/.
#pragma once

#include <atomic>
#include <string_view>

#include "base/settings.h"
#include "bootstrap/bootstrap.h"
#include "progress/engine.h"
#include "world/job.h"

namespace weft::check {
struct Checker;
}

namespace weft::mpi {

class CommObject;

// Constant-initialised and never destroyed, so MPI works from global constructors and `atexit`.
struct Library {
  // Both are set from MPI_Init until MPI_Finalize.
  CommObject* world = nullptr;
  CommObject* self = nullptr;
  CommObject* parent = nullptr;  // of a spawned job, until it is freed
  // Whether several threads may be in calls at once. It is never switched off again.
  bool threaded = false;
  std::atomic<bool> initialized{false};
  std::atomic<bool> finalized{false};
  std::atomic<int> open_sessions{0};
  // Set from the first MPI_Init or session on.
  world::Job* job = nullptr;
  check::Checker* checker = nullptr;  // likewise, under `mpirun --check`
};
extern constinit Library library;

// Bracket the world model and each session. The first joins the job. Any thread may call them.
// `library.threaded` then says whether `threaded` could be granted.
world::Process& begin_use(bool threaded);
void end_use();

// For the tool interface, which may start first: calls `hook` as soon as the job has been joined,
// which may be now. Only such a hook may call `enable_threads`.
void call_when_started(void (*hook)());
void enable_threads();

[[noreturn, gnu::cold]] void fail_not_started();

// These two throw unless MPI has been started in this process.
inline world::Process& process() {
  if (library.job == nullptr) [[unlikely]]
    fail_not_started();
  return library.job->process();
}
inline progress::Engine& engine() { return process().engine(); }

// The process's settings; before MPI has been started, the environment's.
const Settings& settings();

// Ends the job, saying which rank on which host did so. `text` follows that directly.
[[noreturn]] void abort_job(int status, std::string_view text);

}  // namespace weft::mpi

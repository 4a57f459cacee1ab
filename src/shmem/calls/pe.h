// All that a PE has while the library runs, and the frame around each operation.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "base/error.h"
#include "group/comm.h"
#include "shmem/calls/call.h"
#include "shmem/memory/allocator.h"
#include "shmem/memory/remote.h"
#include "shmem/memory/symmetric.h"
#include "world/process.h"
#include "world/testimony.h"

namespace weft::shmem {

struct Team {
  Team(std::uint32_t id, group::Comm comm, int num_contexts = 0)
      : id(id), comm(std::move(comm)), num_contexts(num_contexts) {}

  std::uint32_t id;
  group::Comm comm;
  int num_contexts;
  std::set<std::uint32_t> contexts;  // under the mutex of the Pe
  progress::Subjects::Entry subject = world::subject_for(comm, control::Circle::Kind::kTeam);
};

// The part of a deprecated collective's arguments that says who takes part.
struct ActiveSet {
  int start;
  int log_stride;
  int size;
  const long* sync;
};

class Pe {
 public:
  // Collective, as is `finish`. `run` counts the library's starts in this process.
  Pe(world::Process& process, std::uint64_t run, std::size_t heap_bytes, int thread_level);
  void finish();

  [[nodiscard]] int me() const { return world.comm.rank(); }
  [[nodiscard]] progress::Engine& engine() const { return world.comm.engine(); }
  [[nodiscard]] bool has_threads() const { return thread_level == SHMEM_THREAD_MULTIPLE; }

  // These throw unless the handle names a live object.
  Team& team(shmem_team_t handle);
  Team& team_of(shmem_ctx_t handle);
  // The world's number of a PE of the call's context.
  int world_pe(Call call, int pe);
  // Throws unless the set is valid and has this PE. Making it takes no message.
  group::Comm& comm_of(const ActiveSet& set);

  shmem_team_t add_team(group::Comm comm, int num_contexts);
  void destroy(Team& team);
  shmem_ctx_t add_context(Team& team);
  void destroy(shmem_ctx_t context);

  // Completes all of this PE's operations, and makes its stores visible before its later loads.
  void quiet();
  // For a barrier, which orders the stores itself.
  void complete_remote() {
    if (remote) remote->quiet();
  }
  [[nodiscard]] progress::Lane& lane_for_news() const {
    return remote ? remote->lane() : world.comm.lane();
  }
  // After learning that another PE has written here.
  void follow_remote() {
    if (remote) remote->follow();
  }

  const int thread_level;
  Team world;
  SymmetricMemory memory;
  Team shared;
  Allocator allocator;
  std::optional<Remote> remote;
  bool reported_full_heap = false;

  // The threads that have set this PE's Watch.
  SpinLock watch_lock;
  int watchers = 0;

 private:
  void destroy_contexts(Team& team);

  // Threads tell their collectives on one active set apart by their pSync arrays.
  bool sets_differ_by_sync_ = false;
  std::mutex mutex_;
  std::set<std::uint32_t> teams_;
  std::map<std::array<std::uint64_t, 2>, group::Comm> active_sets_;
};

// Null unless the library is running.
[[gnu::visibility("hidden")]] extern constinit Pe* running;

[[noreturn, gnu::cold]] void fail_not_running();
// Within a catch block.
[[noreturn, gnu::cold]] void end_job(Call call) noexcept;

// OpenSHMEM has no error handlers: whatever `body(Pe&)` throws ends the job.
template <typename Body>
[[gnu::always_inline]] inline auto guarded(Call call, Body body) noexcept {
  try {
    if (running == nullptr) [[unlikely]]
      fail_not_running();
#if defined(__SANITIZE_THREAD__)
    // Whatever this call tells a peer may lead to an order that the service thread carries out.
    // ThreadSanitizer cannot see an order that runs through another process, so it is shown one.
    running->follow_remote();
#endif
    return body(*running);
  } catch (...) {
    end_job(call);
  }
}

template <typename T>
T* not_null(T* pointer, const char* name) {
  if (pointer == nullptr) fail(ErrorClass::kArg, "{} is NULL", name);
  return pointer;
}

}  // namespace weft::shmem

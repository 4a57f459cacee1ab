// Starting and ending the library, and the queries about it.
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "base/log.h"
#include "runtime/failure.h"
#include "runtime/runtime.h"
#include "shmem/calls/environment.h"
#include "shmem/calls/operations.h"
#include "shmem/calls/pe.h"

namespace weft::shmem {
namespace {

constinit bool is_threaded = false;
constinit std::uint64_t runs = 0;
// As in OpenSHMEM 1.6, libraries may nest their starts, and only the last end takes effect.
constinit int open_starts = 0;
constinit pid_t pe_process = 0;
constinit bool ends_at_exit = false;  // after start_pes
constinit bool is_exiting_well = false;

void describe(const Pe& self) {
  const Span globals = self.memory.globals().extent();
  report(format(
      "PE {} has {} bytes of heap at {:#x} and {} of variables at {:#x}, and maps {} of {} PEs",
      self.me(), self.memory.heap().bytes, self.memory.heap().start, globals.bytes, globals.start,
      self.shared.comm.size(), self.world.comm.size()));
}

void stop_library(Pe& self) {
  self.finish();
  open_starts = 0;
  shortcut = {};
  delete std::exchange(running, nullptr);
  runtime::end_use();
}

// A PE that fails does not wait for the others, and a forked child is no PE.
void notice_exit(int status, void* /*unused*/) {
  is_exiting_well = status == 0 && getpid() == pe_process;
  if (is_exiting_well && ends_at_exit && running != nullptr) {
    guarded({"the implicit shmem_finalize", SHMEM_CTX_DEFAULT}, stop_library);
  }
}

// After the program's own exit handlers. The launcher would only know to ask for MPI_Finalize.
[[gnu::destructor]] void insist_on_finalize() {
  if (is_exiting_well && running != nullptr) {
    runtime::abort_job(1, " exited without calling shmem_finalize");
  }
}

void start_library(int level) {
  if (level < SHMEM_THREAD_SINGLE || level > SHMEM_THREAD_MULTIPLE) {
    fail(ErrorClass::kArg, "requested is {}, which is none of the SHMEM_THREAD_ levels", level);
  }
  if (open_starts++ > 0) return;
  const std::size_t heap_bytes = heap_bytes_from_environment();
  const bool wants_threads = level == SHMEM_THREAD_MULTIPLE;
  world::Process& process =
      runtime::begin_use(runtime::Interface::kShmem, wants_threads, is_threaded).process();
  if (wants_threads && !is_threaded) level = SHMEM_THREAD_SERIALIZED;
  if (process.identity().rank == 0 && runs == 0) print_requested_info(heap_bytes);
  if (runs == 0) on_exit(notice_exit, nullptr);
  pe_process = getpid();
  running = new Pe(process, runs++, heap_bytes, level);

  const std::vector<Neighbour>& neighbours = running->memory.neighbours();
  const Neighbour& own = neighbours[running->me()];
  shortcut = {static_cast<unsigned>(neighbours.size()), process.engine().crowded(),
              neighbours.data(), own.heap_start, own.globals_start};
  if (wants_debug_messages()) describe(*running);
}

// For the calls that work while the library is not running.
template <typename Body>
void guarded_at_any_time(Call call, Body body) noexcept {
  try {
    body();
  } catch (...) {
    end_job(call);
  }
}

bool has_pe(const Team& team, int pe) { return pe >= 0 && pe < team.comm.size(); }

}  // namespace

void fail_not_running() {
  if (runs != 0) fail(ErrorClass::kOther, "shmem_finalize has been called already");
  fail(ErrorClass::kOther, "shmem_init has not been called\nCall it first, at the start of main.");
}

void init(Call call) noexcept { init_thread(call, SHMEM_THREAD_SINGLE, nullptr); }

int init_thread(Call call, int requested, int* provided) noexcept {
  guarded_at_any_time(call, [&] { start_library(requested); });
  if (provided != nullptr) *provided = running->thread_level;
  return 0;
}

void init_until_exit(Call call, int /*npes*/) noexcept {
  if (running == nullptr) init(call);
  ends_at_exit = true;
}

void finalize(Call call) noexcept {
  // A program may have it both in main and in an exit handler.
  if (running == nullptr && runs != 0) return;
  guarded(call, [&](Pe& self) {
    if (--open_starts == 0) return stop_library(self);
    barrier_all(call);
  });
}

void global_exit(Call call, int status) noexcept {
  runtime::abort_on_request(status, format("called {} with status {}", call.name, status));
}

void query_thread(Call call, int* provided) noexcept {
  guarded(call, [&](Pe& self) { *not_null(provided, "provided") = self.thread_level; });
}

int my_pe(Call call) noexcept {
  return guarded(call, [](Pe& self) { return self.me(); });
}

int n_pes(Call call) noexcept {
  return guarded(call, [](Pe& self) { return self.world.comm.size(); });
}

int pe_accessible(Call call, int pe) noexcept {
  return guarded(
      call, [&](Pe& self) { return has_pe(self.world, pe) && self.memory.runs_same_program(pe); });
}

int addr_accessible(Call call, const void* addr, int pe) noexcept {
  return guarded(call, [&](Pe& self) {
    return has_pe(self.world, pe) && self.memory.try_locate(addr, 1, pe, Access::kRead);
  });
}

void* team_ptr(Call call, shmem_team_t team, const void* dest, int pe) noexcept {
  return guarded(call, [&](Pe& self) -> void* {
    if (team == SHMEM_TEAM_INVALID || !has_pe(self.team(team), pe)) return nullptr;
    const int world_pe = self.team(team).comm.peers().peer(pe);
    const std::optional<Location> at = self.memory.try_locate(dest, 1, world_pe, Access::kRead);
    return at ? at->here : nullptr;
  });
}

void info_get_version(Call call, int* major, int* minor) noexcept {
  guarded_at_any_time(call, [&] {
    *not_null(major, "major") = SHMEM_MAJOR_VERSION;
    *not_null(minor, "minor") = SHMEM_MINOR_VERSION;
  });
}

void info_get_name(Call call, char* name) noexcept {
  guarded_at_any_time(call, [&] {
    std::memcpy(not_null(name, "name"), SHMEM_VENDOR_STRING, sizeof SHMEM_VENDOR_STRING);
  });
}

}  // namespace weft::shmem

// Opening and closing epochs, and flushes.
#include <optional>

#include "mpi/objects/group_object.h"
#include "mpi/rma/win_object.h"

namespace weft::mpi {
namespace {

using Depth = rma::Window::Depth;

// A mode that means nothing to a call is let pass, as other libraries do.
int checked_modes(int modes) {
  constexpr int kModes = MPI_MODE_NOCHECK | MPI_MODE_NOPRECEDE | MPI_MODE_NOPUT | MPI_MODE_NOSTORE |
                         MPI_MODE_NOSUCCEED;
  if ((modes & ~kModes) != 0) {
    fail(ErrorClass::kAssert,
         "assert is {}, but must be 0 or a set of the windows' MPI_MODE_ flags", modes);
  }
  return modes;
}

bool is_unchecked(int modes) { return (checked_modes(modes) & MPI_MODE_NOCHECK) != 0; }

[[gnu::noinline]] int flush_generally(int rank, MPI_Win win, Depth depth, const char* call) {
  return guarded(call, win, [&](WinObject& window) {
    if (rank != MPI_PROC_NULL) window.flush(checked_target(window, rank), depth);
  });
}

[[gnu::always_inline]] inline int flush_body(const char* call, Depth depth, int rank, MPI_Win win) {
  WinObject* window = find_win(win);
  if (window != nullptr && window->try_flush(rank, depth)) [[likely]]
    return MPI_SUCCESS;
  return flush_generally(rank, win, depth, call);
}

int flush_all_body(const char* call, Depth depth, MPI_Win win) {
  return guarded(call, win, [&](WinObject& window) { window.flush_all(depth); });
}

}  // namespace

extern "C" int PMPI_Win_fence(int assert, MPI_Win win) {
  return guarded("MPI_Win_fence", win, [&](WinObject& window) {
    window.fence((checked_modes(assert) & MPI_MODE_NOSUCCEED) == 0);
  });
}

extern "C" int PMPI_Win_post(MPI_Group group, int assert, MPI_Win win) {
  return guarded("MPI_Win_post", win, [&](WinObject& window) {
    checked_modes(assert);
    window.post(*checked_group(group).members);
  });
}

extern "C" int PMPI_Win_start(MPI_Group group, int assert, MPI_Win win) {
  return guarded("MPI_Win_start", win, [&](WinObject& window) {
    checked_modes(assert);
    window.start(*checked_group(group).members, !library.threaded);
  });
}

extern "C" int PMPI_Win_complete(MPI_Win win) {
  return guarded("MPI_Win_complete", win, [](WinObject& window) { window.complete(); });
}

extern "C" int PMPI_Win_wait(MPI_Win win) {
  return guarded("MPI_Win_wait", win, [](WinObject& window) { window.wait(); });
}

extern "C" int PMPI_Win_test(MPI_Win win, int* flag) {
  return guarded("MPI_Win_test", win, [&](WinObject& window) {
    int& out = result(flag, "flag");
    out = window.test() ? 1 : 0;
  });
}

extern "C" int PMPI_Win_lock(int lock_type, int rank, int assert, MPI_Win win) {
  return guarded("MPI_Win_lock", win, [&](WinObject& window) {
    if (lock_type != MPI_LOCK_SHARED && lock_type != MPI_LOCK_EXCLUSIVE) {
      fail(ErrorClass::kLocktype,
           "lock_type is {}, but must be MPI_LOCK_SHARED or MPI_LOCK_EXCLUSIVE", lock_type);
    }
    const rma::LockKind kind =
        lock_type == MPI_LOCK_SHARED ? rma::LockKind::kShared : rma::LockKind::kExclusive;
    const bool unchecked = is_unchecked(assert);
    if (rank == MPI_PROC_NULL) return;
    window.lock(checked_target(window, rank), unchecked ? std::nullopt : std::optional(kind));
  });
}

extern "C" int PMPI_Win_unlock(int rank, MPI_Win win) {
  return guarded("MPI_Win_unlock", win, [&](WinObject& window) {
    if (rank != MPI_PROC_NULL) window.unlock(checked_target(window, rank));
  });
}

extern "C" int PMPI_Win_lock_all(int assert, MPI_Win win) {
  return guarded("MPI_Win_lock_all", win,
                 [&](WinObject& window) { window.lock_all(is_unchecked(assert)); });
}

extern "C" int PMPI_Win_unlock_all(MPI_Win win) {
  return guarded("MPI_Win_unlock_all", win, [](WinObject& window) { window.unlock_all(); });
}

extern "C" int PMPI_Win_flush(int rank, MPI_Win win) {
  return flush_body("MPI_Win_flush", Depth::kTarget, rank, win);
}

extern "C" int PMPI_Win_flush_local(int rank, MPI_Win win) {
  return flush_body("MPI_Win_flush_local", Depth::kOrigin, rank, win);
}

extern "C" int PMPI_Win_flush_all(MPI_Win win) {
  return flush_all_body("MPI_Win_flush_all", Depth::kTarget, win);
}

extern "C" int PMPI_Win_flush_local_all(MPI_Win win) {
  return flush_all_body("MPI_Win_flush_local_all", Depth::kOrigin, win);
}

#pragma weak MPI_Win_sync = PMPI_Win_sync
extern "C" int PMPI_Win_sync(MPI_Win win) {
  return guarded("MPI_Win_sync", win, [](WinObject& window) { window.sync(); });
}

}  // namespace weft::mpi

// Passive-target operations complete while the target makes no call, and loops on a window let the
// rank's other work go on. Each of these would hang otherwise.
// ranks: 2
// also with: WEFT_SHARED_WINDOWS=0 WEFT_SINGLE_COPY=never
#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "rma/windows.h"

enum { kBytes = 200000 };
static int rank;
static char data[kBytes], copy[kBytes];
// In a file that both map: how one rank tells the other something with no call on either side.
static atomic_int* signals;
static int signals_used;

static void map_signals(void) {
  char path[] = "/tmp/weft-signals-XXXXXX";
  int file = rank == 0 ? mkstemp(path) : -1;
  MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (rank != 0) file = open(path, O_RDWR);
  CHECK_EQ(ftruncate(file, sizeof *signals), 0);
  signals = mmap(NULL, sizeof *signals, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  CHECK(signals != MAP_FAILED);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) unlink(path);
}

static void signal_peer(void) { atomic_store(signals, ++signals_used); }

static void compute_until_signalled(void) {
  for (++signals_used; atomic_load(signals) < signals_used;) sched_yield();
}

static void target_is_away(Window* w) {
  if (rank == 1) {
    signal_peer();
    compute_until_signalled();
    OK(MPI_Win_sync(w->win));
    CHECK(has_pattern(w->base, kBytes, w->kind));
    return;
  }
  compute_until_signalled();
  const MPI_Aint at = w->start[1];
  fill_pattern(data, kBytes, w->kind);
  OK(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w->win));
  // More than may be under way at once.
  for (int i = 0; i < 1000; ++i) OK(MPI_Get(copy + i, 1, MPI_BYTE, 1, at + i, 1, MPI_BYTE, w->win));
  OK(MPI_Win_flush_local(1, w->win));
  OK(MPI_Accumulate(data, kBytes, MPI_BYTE, 1, at, kBytes, MPI_BYTE, MPI_BXOR, w->win));
  OK(MPI_Win_unlock(1, w->win));
  OK(MPI_Win_lock_all(0, w->win));
  OK(MPI_Get(copy, kBytes, MPI_BYTE, 1, at, kBytes, MPI_BYTE, w->win));
  OK(MPI_Win_unlock_all(w->win));
  CHECK(has_pattern(copy, kBytes, w->kind));
  signal_peer();
}

// Rank 1 goes on only once rank 0's receive has matched, which takes a poll.
static void loops_poll(Window* w) {
  OK(MPI_Win_lock_all(0, w->win));
  for (int way = 0; way < 4; ++way) {
    MPI_Request receive, get;
    if (rank == 1) {
      compute_until_signalled();
      MPI_Ssend(NULL, 0, MPI_INT, 0, way, MPI_COMM_WORLD);
      signal_peer();
      continue;
    }
    MPI_Irecv(NULL, 0, MPI_INT, 1, way, MPI_COMM_WORLD, &receive);
    signal_peer();
    for (++signals_used; atomic_load(signals) < signals_used;) {
      if (way == 0) OK(MPI_Win_sync(w->win));
      if (way == 1) OK(MPI_Win_flush(0, w->win));
      if (way == 2) OK(MPI_Win_flush_local_all(w->win));
      if (way == 3) OK(MPI_Rget(copy, 1, MPI_BYTE, 0, w->start[0], 1, MPI_BYTE, w->win, &get));
      if (way == 3) OK(MPI_Wait(&get, MPI_STATUS_IGNORE));
    }
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
  }
  OK(MPI_Win_unlock_all(w->win));
}

static int service_threads(void) {
  int count = 0;
  DIR* tasks = opendir("/proc/self/task");
  for (const struct dirent* task; (task = readdir(tasks)) != NULL;) {
    char path[300], name[32] = "";
    snprintf(path, sizeof path, "/proc/self/task/%s/comm", task->d_name);
    FILE* file = fopen(path, "r");
    if (file == NULL) continue;
    count += fgets(name, sizeof name, file) != NULL && strcmp(name, "weft/service\n") == 0;
    fclose(file);
  }
  closedir(tasks);
  return count;
}

int main(void) {
  MPI_Init(NULL, NULL);
  rank = rank_in(MPI_COMM_WORLD);
  const int always = getenv("WEFT_PROGRESS_THREAD") != NULL;
  CHECK_EQ(service_threads(), always);
  map_signals();
  for (enum Kind kind = 0; kind < kKinds; ++kind) {
    Window window = open_window(kind, kBytes);
    // Whether the kernel lets ranks reach private memory is not up to the test.
    if (kind == kAllocated || !windows_are_shared())
      CHECK_EQ(service_threads(), always || !windows_are_shared());
    target_is_away(&window);
    loops_poll(&window);
    close_window(&window);
  }
  while (service_threads() != always) sched_yield();  // its entry may outlive the join for a moment
  MPI_Finalize();
}

// Rounds of checked traffic, each followed by an agreement, while timers kill some of the ranks.
// The argument is the seed. Every rank prints the outcome of each agreement as soon as it has it.
#include <signal.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

#include "mpi/check.h"

enum { kRounds = 6, kMostBytes = 200000, kMostRanks = 16, kWentWell = 1 << kMostRanks };
static char sent[kMostBytes], received[kMostBytes];
static uint64_t seed;
static int world_rank, steps, agreements;
static int fatal_step = -1;          // of all steps
static int fatal_recovery = -1;      // or of those that agree or shrink after a failure
static int recovery_steps, members;  // one bit for each world rank

// The same on every rank.
static int draw(int purpose, int index, int limit) {
  uint64_t bits = seed * 0x9e3779b97f4a7c15 + (uint64_t)purpose * 1000003 + (uint64_t)index;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return (int)((bits ^ bits >> 31) % (uint64_t)limit);
}

// The kill comes at any instruction within the next moment.
static void step(int is_recovery) {
  const int is_due = is_recovery && recovery_steps++ == fatal_recovery;
  if (steps++ != fatal_step && !is_due) return;
  timer_t timer;
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
  const long delay_ns = 1 + draw(1, world_rank, 4000 << draw(2, world_rank, 9));
  CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = delay_ns}, NULL);
}

static int went_well(int code) {
  CHECK(code == MPI_SUCCESS || code == MPIX_ERR_PROC_FAILED || code == MPIX_ERR_REVOKED);
  return code == MPI_SUCCESS;
}

static int ring(MPI_Comm comm, int rank, int size, int bytes) {
  const int left = (rank + size - 1) % size;
  fill_pattern(sent, bytes, rank);
  for (int turn = 0; turn < 3; ++turn) {
    if (!went_well(MPI_Sendrecv(sent, bytes, MPI_CHAR, (rank + 1) % size, turn, received, bytes,
                                MPI_CHAR, turn == 1 ? MPI_ANY_SOURCE : left, turn, comm,
                                MPI_STATUS_IGNORE))) {
      return 0;
    }
    CHECK(has_pattern(received, bytes, left));
  }
  return 1;
}

static int allreduce(MPI_Comm comm, int rank, int size, int bytes) {
  MPI_Request request;
  memset(sent, rank + 1, bytes);
  MPI_Iallreduce(sent, received, bytes, MPI_UINT8_T, MPI_SUM, comm, &request);
  if (!went_well(MPI_Wait(&request, MPI_STATUS_IGNORE))) return 0;
  CHECK(received[0] == size * (size + 1) / 2 && received[bytes - 1] == received[0]);
  return 1;
}

static int bcast(MPI_Comm comm, int rank, int size, int bytes) {
  fill_pattern(received, bytes, rank);
  if (!went_well(MPI_Bcast(received, bytes, MPI_CHAR, bytes % size, comm))) return 0;
  CHECK(has_pattern(received, bytes, bytes % size));
  return 1;
}

static int alltoall(MPI_Comm comm, int rank, int size, int bytes) {
  const int each = bytes / size;
  for (int to = 0; to < size; ++to) fill_pattern(sent + to * each, each, rank * size + to);
  if (!went_well(MPI_Alltoall(sent, each, MPI_CHAR, received, each, MPI_CHAR, comm))) return 0;
  for (int from = 0; from < size; ++from)
    CHECK(has_pattern(received + from * each, each, from * size + rank));
  return 1;
}

static int split(MPI_Comm comm, int rank, int size, int bytes) {
  MPI_Comm child;
  if (!went_well(MPI_Comm_split(comm, bytes, -rank, &child))) return 0;
  CHECK_EQ(rank_in(child), size - 1 - rank);
  MPI_Comm_free(&child);
  return 1;
}

static int window(MPI_Comm comm, int rank, int size, int bytes) {
  MPI_Win win;
  if (!went_well(MPI_Win_create(received, bytes, 1, MPI_INFO_NULL, comm, &win))) return 0;
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  fill_pattern(sent, bytes, rank);
  const int is_done =
      went_well(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, size - 1, 0, win)) &&
      went_well(MPI_Put(sent, bytes, MPI_CHAR, size - 1, 0, bytes, MPI_CHAR, win)) &&
      went_well(MPI_Win_unlock(size - 1, win)) && went_well(MPI_Win_fence(0, win)) &&
      went_well(MPI_Put(sent, bytes, MPI_CHAR, (rank + 1) % size, 0, bytes, MPI_CHAR, win)) &&
      went_well(MPI_Win_fence(0, win));
  if (is_done) CHECK(has_pattern(received, bytes, (rank + size - 1) % size));
  CHECK_EQ(MPI_Win_free(&win), MPI_SUCCESS);
  return is_done;
}

static int file(MPI_Comm comm, int rank, int size, int bytes) {
  MPI_File handle;
  if (!went_well(
          MPI_File_open(comm, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &handle)))
    return 0;
  const int is_done =
      went_well(MPI_File_write_ordered(handle, sent, bytes / size, MPI_CHAR, MPI_STATUS_IGNORE)) &&
      went_well(MPI_File_read_at_all(handle, rank, received, 1, MPI_CHAR, MPI_STATUS_IGNORE));
  return went_well(MPI_File_close(&handle)) && is_done;
}

static int members_of(MPI_Comm comm) {
  MPI_Group group;
  MPI_Group world;
  int bits = 0;
  MPI_Comm_group(comm, &group);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  for (int rank = 0, found = 0; rank < size_of(comm); ++rank) {
    MPI_Group_translate_ranks(group, 1, &rank, world, &found);
    bits |= 1 << found;
  }
  MPI_Group_free(&group);
  MPI_Group_free(&world);
  return bits;
}

static void tell(const char* call, int code, int value) {
  dprintf(STDOUT_FILENO, "%d %s %d %d\n", agreements++, call, code, value);
}

// Each rank clears its own bit.
static int agree(MPI_Comm comm, int is_done) {
  int flag = ~(1 << world_rank) & (is_done ? -1 : ~kWentWell);
  step(!is_done);
  const int code = MPIX_Comm_agree(comm, &flag);
  tell("agree", code, flag);
  CHECK(code != MPIX_ERR_REVOKED && (flag & 1 << world_rank) == 0);
  if (went_well(code)) CHECK_EQ(~flag & (kWentWell - 1), members);
  return went_well(code) && (flag & kWentWell) != 0;
}

static void shrink(MPI_Comm* comm) {
  MPI_Comm shrunk;
  step(1);
  CHECK_EQ(MPIX_Comm_shrink(*comm, &shrunk), MPI_SUCCESS);
  if (*comm != MPI_COMM_WORLD) MPI_Comm_free(comm);
  *comm = shrunk;
  members = members_of(shrunk);
  tell("shrink", 0, members);
}

int main(int argc, char** argv) {
  int (*const kWorks[])(MPI_Comm, int, int, int) = {ring,  allreduce, bcast, alltoall,
                                                    split, window,    file};
  MPI_Init(&argc, &argv);
  return_errors();
  seed = strtoull(argv[1], NULL, 10);
  MPI_Comm comm = MPI_COMM_WORLD;
  world_rank = rank_in(comm);
  members = members_of(comm);

  // Counted from a random rank: one is spared, the next dies, and each of the rest may.
  const int place = (world_rank + draw(3, 0, size_of(comm))) % size_of(comm);
  const int fate = place < 2 ? place : draw(4, place, 3);
  if (fate == 1) fatal_step = draw(5, place, 2 * kRounds + 1);
  if (fate == 2) fatal_recovery = draw(6, place, 3);
  if (fate == 0) dprintf(STDOUT_FILENO, "spared %d\n", world_rank);

  for (int round = 0; round < kRounds; ++round) {
    step(0);
    const int bytes = 1 + draw(7, round, kMostBytes >> 4 * draw(8, round, 4));
    const int is_done = kWorks[draw(9, round, 7)](comm, rank_in(comm), size_of(comm), bytes);
    if (!is_done) MPIX_Comm_revoke(comm);
    if (!agree(comm, is_done)) shrink(&comm);
  }
  if (comm != MPI_COMM_WORLD) MPI_Comm_free(&comm);
  step(0);
  CHECK_EQ(MPI_Finalize(), MPI_SUCCESS);
  dprintf(STDOUT_FILENO, "finished %d %d %d\n", world_rank, agreements, members);
}

// Short blocking messages between a busy pair, whose arguments the library remembers.
// ranks: 2
// not checked: it relies on buffering, and makes mistakes on purpose
#include <sched.h>
#include <stdatomic.h>

#include "check.h"

enum { kWarm = 40 };
static int rank;

// Enough for a ring to be made.
static void warm_up(MPI_Comm comm) {
  char bytes[8] = {0};
  for (int turn = 0; turn < kWarm; ++turn) {
    if (rank == 0) MPI_Send(bytes, 8, MPI_CHAR, 1, 0, comm);
    if (rank == 1) MPI_Recv(bytes, 8, MPI_CHAR, 0, 0, comm, MPI_STATUS_IGNORE);
  }
}

static void every_size_and_status(MPI_Comm comm) {
  enum { kMost = 48, kLaps = 30 };  // past the ring's end, and past the longest short message
  char bytes[kMost + 1];
  for (int turn = 0; turn < kLaps * kMost; ++turn) {
    const int size = turn % kMost;
    if (rank == 0) {
      fill_pattern(bytes, size, turn);
      MPI_Send(bytes, size, MPI_CHAR, 1, turn, comm);
      continue;
    }
    MPI_Status status;
    int count = -1;
    memset(bytes, 0x55, sizeof bytes);
    CHECK_EQ(MPI_Recv(bytes, kMost, MPI_CHAR, 0, turn, comm, &status), MPI_SUCCESS);
    MPI_Get_count(&status, MPI_CHAR, &count);
    CHECK(count == size && status.MPI_SOURCE == 0 && status.MPI_TAG == turn);
    CHECK(has_pattern(bytes, size, turn) && bytes[size] == 0x55);
  }
}

static void order_and_mistakes(MPI_Comm comm, MPI_Comm other) {
  char bytes[8] = {0};
  MPI_Request request;
  char first[8] = {0};
  if (rank == 0) {
    CHECK_ERROR(MPI_Send(bytes, 8, MPI_CHAR, 1, -5, comm), MPI_ERR_TAG, "tag is -5");
    CHECK_ERROR(MPI_Send(NULL, 8, MPI_CHAR, 1, 0, comm), MPI_ERR_BUFFER, "");
    CHECK_ERROR(MPI_Send(bytes, -8, MPI_CHAR, 1, 0, comm), MPI_ERR_COUNT, "");
    CHECK_ERROR(MPI_Send(bytes, 8, MPI_CHAR, 65, 0, comm), MPI_ERR_RANK, "dest is 65");
    for (bytes[0] = 1; bytes[0] <= 5; ++bytes[0])
      MPI_Send(bytes, 8, MPI_CHAR, 1, 0, bytes[0] == 3 ? other : comm);
    return;
  }
  MPI_Irecv(first, 8, MPI_CHAR, 0, 0, comm, &request);
  MPI_Recv(bytes, 8, MPI_CHAR, 0, 0, comm, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(first[0] == 1 && bytes[0] == 2);
  MPI_Recv(bytes, 8, MPI_CHAR, 0, 0, comm, MPI_STATUS_IGNORE);
  CHECK_EQ(bytes[0], 4);
  MPI_Recv(bytes, 8, MPI_CHAR, 0, 0, other, MPI_STATUS_IGNORE);
  CHECK_EQ(bytes[0], 3);
  CHECK_ERROR(MPI_Recv(bytes, 4, MPI_CHAR, 0, 0, comm, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE, "");
}

static void await_step(atomic_int* step, int wanted) {
  while (atomic_load(step) < wanted) sched_yield();
}

// Rank 1 has more sends on `comm` than a ring holds, and only its receives of `count` items on
// MPI_COMM_WORLD can move the rest.
static void receives_move_other_work(MPI_Comm comm, int count) {
  enum { kSends = 600, kFirst = 400, kReceives = 200, kMost = 8 };
  if (!is_on_one_host(MPI_COMM_WORLD) || getenv("WEFT_TRANSPORTS")) return;
  static MPI_Request requests[kSends];
  atomic_int* step = NULL;
  MPI_Win window;
  MPI_Aint bytes = 0;
  int unit = 0;
  long out[kMost] = {0};
  long in[kMost];
  MPI_Win_allocate_shared(sizeof *step, 1, MPI_INFO_NULL, MPI_COMM_WORLD, (void*)&step, &window);
  MPI_Win_shared_query(window, 0, &bytes, &unit, (void*)&step);
  if (rank == 0) atomic_store(step, 0);
  for (int turn = 0; turn < kWarm; ++turn) {
    const MPI_Comm either = turn % 2 == 0 ? comm : MPI_COMM_WORLD;
    MPI_Send(out, 1, MPI_LONG, 1 - rank, 0, either);
    MPI_Recv(in, 1, MPI_LONG, 1 - rank, 0, either, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    atomic_store(step, 1);
    await_step(step, 2);
    for (int turn = 0; turn < kReceives; ++turn)
      MPI_Send(out, count, MPI_LONG, 1, 0, MPI_COMM_WORLD);
    for (int turn = 0; turn < kSends; ++turn) {
      if (turn == kFirst) atomic_store(step, 3);
      MPI_Recv(in, 1, MPI_LONG, 1, 0, comm, MPI_STATUS_IGNORE);
    }
    atomic_store(step, 4);
  } else {
    await_step(step, 1);
    for (int turn = 0; turn < kSends; ++turn)
      MPI_Isend(out, 1, MPI_LONG, 0, 0, comm, &requests[turn]);
    atomic_store(step, 2);
    await_step(step, 3);
    for (int turn = 0; turn < kReceives; ++turn)
      MPI_Recv(in, count, MPI_LONG, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    await_step(step, 4);
    CHECK_EQ(MPI_Waitall(kSends, requests, MPI_STATUSES_IGNORE), MPI_SUCCESS);
  }
  MPI_Win_free(&window);
}

int main(void) {
  MPI_Comm comms[5];  // the first and the last share a lane
  MPI_Init(NULL, NULL);
  return_errors();
  rank = rank_in(MPI_COMM_WORLD);
  receives_move_other_work(MPI_COMM_WORLD, 1);
  for (int index = 0; index < 5; ++index) MPI_Comm_dup(MPI_COMM_WORLD, &comms[index]);
  for (int index = 0; index < 2; ++index) {  // at least one is in another lane
    receives_move_other_work(comms[index], 1);
    receives_move_other_work(comms[index], 8);  // too long for a shortcut
  }
  warm_up(comms[0]);
  every_size_and_status(comms[0]);
  order_and_mistakes(comms[0], comms[4]);

  warm_up(comms[0]);
  const MPI_Comm freed = comms[0];
  for (int index = 0; index < 5; ++index) MPI_Comm_free(&comms[index]);
  if (rank == 0) CHECK_ERROR(MPI_Send("message", 8, MPI_CHAR, 1, 0, freed), MPI_ERR_COMM, "");
  return MPI_Finalize();
}

// Barriers, and collectives that are in flight together, out of order, or on several threads.
// ranks: 1 2 5
// breaks rules of: collectives
// also with: WEFT_SHARED_COLLECTIVES=0
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

static int rank, size;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// World rank `late` comes last, and the ranks that `wait` for it leave after it has come.
static void barriers_hold(MPI_Comm comm, int late, int waits) {
  MPI_Request persistent, request;
  MPI_Barrier_init(comm, MPI_INFO_NULL, &persistent);
  for (int turn = 0; turn < 15; ++turn) {
    if (rank == late) usleep(500);
    double came = now();
    if (turn % 3 == 0) MPI_Barrier(comm);
    if (turn % 3 == 1) MPI_Ibarrier(comm, &request);
    if (turn % 3 == 2) MPI_Start(&persistent);
    if (turn % 3 != 0) MPI_Wait(turn % 3 == 1 ? &request : &persistent, MPI_STATUS_IGNORE);
    const double left = now();
    MPI_Bcast(&came, 1, MPI_DOUBLE, late, MPI_COMM_WORLD);
    CHECK(!waits || left >= came);
  }
  MPI_Request_free(&persistent);
}

static void barriers(void) {
  barriers_hold(MPI_COMM_WORLD, size - 1, 1);
  if (size == 1) return;
  MPI_Comm half, inter;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &inter);
  barriers_hold(inter, size - 1, rank % 2 != (size - 1) % 2);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&half);
}

static void add(void* left, void* right, int* count, MPI_Datatype* type) {
  CHECK(*type == MPI_INT);
  for (int i = 0; i < *count; ++i) ((int*)right)[i] += ((int*)left)[i];
}

// Nor does a receive with wildcards take their messages.
static void many_in_flight_outlive_their_communicator_and_operation(void) {
  enum { kCount = 200 };
  int values[kCount], stray = 0, flag = 0;
  MPI_Request requests[kCount], wildcard;
  MPI_Comm comm;
  MPI_Op op;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Op_create(add, 1, &op);
  MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &wildcard);
  for (int i = 0; i < kCount; ++i) {
    values[i] = i + rank;
    MPI_Iallreduce(MPI_IN_PLACE, &values[i], 1, MPI_INT, op, comm, &requests[i]);
  }
  MPI_Op_free(&op);
  MPI_Send(&size, 1, MPI_INT, rank, 0, comm);
  MPI_Wait(&wildcard, MPI_STATUS_IGNORE);
  CHECK_EQ(stray, size);
  MPI_Comm_free(&comm);
  while (!flag) MPI_Testall(kCount, requests, &flag, MPI_STATUSES_IGNORE);
  for (int i = 0; i < kCount; ++i) CHECK_EQ(values[i], i * size + size * (size - 1) / 2);
}

static void persistent_ones_start_in_any_order(void) {
  int values[2];
  MPI_Request requests[2];
  MPI_Info info;
  MPI_Info_create(&info);
  for (int i = 0; i < 2; ++i) {
    MPI_Allreduce_init(MPI_IN_PLACE, &values[i], 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, info,
                       &requests[i]);
  }
  MPI_Info_free(&info);
  for (int turn = 0; turn < 10; ++turn) {
    values[0] = turn + rank;
    values[1] = 100 * turn + rank;
    MPI_Start(&requests[(turn + rank) % 2]);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Start(&requests[(turn + rank + 1) % 2]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK_EQ(values[0], turn + size - 1);
    CHECK_EQ(values[1], 100 * turn + size - 1);
  }
  for (int i = 0; i < 2; ++i) MPI_Request_free(&requests[i]);
}

static void sums_have_the_same_bits_in_every_manner_and_size(void) {
  enum { kCount = 40000 };
  static double mine[kCount], first[kCount], other[kCount];
  for (int i = 0; i < kCount; ++i) mine[i] = (rank % 2 ? -1e9 : 1e9) / (i + 3) + 1.0 / (rank + 7);
  MPI_Allreduce(mine, first, kCount, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  for (int count = 4; count <= kCount; count *= 10) {
    MPI_Request request;
    MPI_Iallreduce(mine, other, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < count; ++i) CHECK(other[i] == first[i]);
    MPI_Reduce(mine, other, count, MPI_DOUBLE, MPI_SUM, size - 1, MPI_COMM_WORLD);
    for (int i = 0; i < count; ++i) CHECK(other[i] == first[i]);
  }
}

static void* reduce_on_thread(void* argument) {
  const MPI_Comm comm = *(MPI_Comm*)argument;
  for (int turn = 0; turn < 100; ++turn) {
    int early = turn + rank, late = turn - rank;
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &early, 1, MPI_INT, MPI_MAX, comm, &request);
    MPI_Allreduce(MPI_IN_PLACE, &late, 1, MPI_INT, MPI_MIN, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQ(early, turn + size - 1);
    CHECK_EQ(late, turn - size + 1);
  }
  return NULL;
}

// One thread more than there are lanes, so that two share one.
static void threads_use_their_own_communicators(void) {
  enum { kThreads = 5 };
  MPI_Comm comms[kThreads];
  pthread_t threads[kThreads];
  for (int i = 0; i < kThreads; ++i) MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
  for (int i = 0; i < kThreads; ++i) pthread_create(&threads[i], NULL, reduce_on_thread, &comms[i]);
  for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], NULL);
  for (int i = 0; i < kThreads; ++i) MPI_Comm_free(&comms[i]);
}

// The standard forbids this order, but other libraries accept it, and mpi4py relies on that.
static void a_blocking_one_may_overtake_a_nonblocking_one(void) {
  MPI_Comm comm;
  MPI_Request request;
  int one = 1, sum = 0;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  if (rank != 0) MPI_Barrier(comm);
  MPI_Iallreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm, &request);
  if (rank == 0) MPI_Barrier(comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK_EQ(sum, size);
  MPI_Comm_free(&comm);
}

int main(void) {
  int provided = 0;
  setenv("WEFT_REPRODUCIBLE", "1", 1);  // which matters only across hosts
  MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
  rank = rank_in(MPI_COMM_WORLD);
  size = size_of(MPI_COMM_WORLD);
  barriers();
  a_blocking_one_may_overtake_a_nonblocking_one();
  many_in_flight_outlive_their_communicator_and_operation();
  persistent_ones_start_in_any_order();
  sums_have_the_same_bits_in_every_manner_and_size();
  threads_use_their_own_communicators();
  return MPI_Finalize();
}

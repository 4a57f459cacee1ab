// A random program that is correct, until its last step: a deadlock, which shows that the counts
// still balance and that the detector was awake. Usage: wander SEED STEPS
//
// All ranks draw the same steps, and each does its part of them in that order. So some step can
// always go on, even if no send is buffered.
#include <pthread.h>
#include <stdint.h>
#include <time.h>

#include "mpi/check.h"

enum { kMostBytes = 300000, kLongestDelayMs = 40 };

static uint64_t state;
static int me, ranks, step, has_threads;
static MPI_Comm comms[3];
static MPI_Win window;
static MPI_File file;
static char data[kMostBytes], room[kMostBytes];

static int draw(int choices) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (int)((state >> 33) % (unsigned)choices);
}

static void pause_ms(int time_ms) { nanosleep(&(struct timespec){0, time_ms * 1000000L}, NULL); }

// One rank is late, asleep or computing.
static void delay(int rank) {
  const int time_ms = draw(3) == 0 ? draw(kLongestDelayMs) : 0;
  const int computes = draw(8) == 0;
  if (rank != me) return;
  if (!computes) return pause_ms(time_ms);
  for (const double end = MPI_Wtime() + time_ms / 1e3; MPI_Wtime() < end;) {
  }
}

static int draw_bytes(void) {
  const int limits[] = {1, 64, 9000, 70000, kMostBytes};
  return draw(limits[draw(5)]);
}

static void finish(MPI_Request request, int way) {
  MPI_Request requests[] = {MPI_REQUEST_NULL, request};
  int result = 0;
  if (way == 0) MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (way == 1) MPI_Waitany(2, requests, &result, MPI_STATUS_IGNORE);
  for (; way == 2 && !result; pause_ms(1)) MPI_Test(&request, &result, MPI_STATUS_IGNORE);
}

struct Errand {
  int to, delay_ms;
  MPI_Request request;
};

static void* run_errand(void* argument) {
  const struct Errand* errand = argument;
  pause_ms(errand->delay_ms);
  if (errand->to >= 0) MPI_Send(NULL, 0, MPI_INT, errand->to, step, comms[0]);
  if (errand->to < 0) MPI_Grequest_complete(errand->request);
  return NULL;
}

static void message(int from, int to) {
  const int bytes = draw_bytes(), sending = draw(3), receiving = draw(3), way = draw(3);
  const int source = draw(3) == 0 ? MPI_ANY_SOURCE : from;
  MPI_Comm comm = comms[draw(2)];
  MPI_Request request;
  if (me == from) {
    if (sending == 0) MPI_Send(data, bytes, MPI_CHAR, to, step, comm);
    if (sending == 1) MPI_Ssend(data, bytes, MPI_CHAR, to, step, comm);
    if (sending == 2) MPI_Isend(data, bytes, MPI_CHAR, to, step, comm, &request);
    if (sending == 2) finish(request, way);
  } else if (me == to) {
    if (receiving == 0) MPI_Probe(source, step, comm, MPI_STATUS_IGNORE);
    if (receiving < 2) MPI_Recv(room, bytes, MPI_CHAR, source, step, comm, MPI_STATUS_IGNORE);
    if (receiving == 2) MPI_Irecv(room, bytes, MPI_CHAR, source, step, comm, &request);
    if (receiving == 2) finish(request, way);
  }
}

// The main thread waits for what only another thread of its own brings about.
static void errand(int from, int to) {
  struct Errand errand = {draw(2) == 0 ? to : -1, draw(kLongestDelayMs)};
  pthread_t thread;
  if (!has_threads) return;
  if (me == from) {
    MPI_Request request;
    if (errand.to >= 0) MPI_Irecv(NULL, 0, MPI_INT, to, step, comms[0], &request);
    if (errand.to < 0) MPI_Grequest_start(NULL, NULL, NULL, NULL, &request);
    errand.request = request;
    CHECK(pthread_create(&thread, NULL, run_errand, &errand) == 0);
    finish(request, 0);
    pthread_join(thread, NULL);
  } else if (me == errand.to) {
    MPI_Recv(NULL, 0, MPI_INT, from, step, comms[0], MPI_STATUS_IGNORE);
    MPI_Send(NULL, 0, MPI_INT, from, step, comms[0]);
  }
}

static void collective(void) {
  const int kind = draw(5), bytes = draw_bytes(), way = draw(3);
  MPI_Comm comm = comms[draw(3)];
  MPI_Request request;
  if (kind == 0) MPI_Barrier(comm);
  if (kind == 1) MPI_Bcast(room, bytes, MPI_CHAR, 0, comm);
  if (kind == 2) MPI_Allreduce(data, room, bytes, MPI_BYTE, MPI_BOR, comm);
  if (kind == 3) MPI_Alltoall(data, bytes / ranks, MPI_CHAR, room, bytes / ranks, MPI_CHAR, comm);
  if (kind == 4) MPI_Ireduce(data, room, bytes, MPI_BYTE, MPI_BOR, 0, comm, &request);
  if (kind == 4) finish(request, way);
}

// All ranks queue for one lock, and one of them is slow to give it back.
static void contend(int slow, int target) {
  const int bytes = draw_bytes(), gets = draw(2);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
  delay(slow);
  if (gets) MPI_Get(room, bytes, MPI_CHAR, target, 0, bytes, MPI_CHAR, window);
  if (!gets) MPI_Put(data, bytes, MPI_CHAR, target, 0, bytes, MPI_CHAR, window);
  MPI_Win_unlock(target, window);
}

int main(int argc, char** argv) {
  int provided = 0;
  char* base = NULL;
  char name[32];
  state = strtoull(argv[1], NULL, 10);
  has_threads = state % 2 == 1;
  MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  comms[0] = MPI_COMM_WORLD;
  MPI_Comm_rank(comms[0], &me);
  MPI_Comm_size(comms[0], &ranks);
  MPI_Comm_dup(comms[0], &comms[1]);
  MPI_Comm_split(comms[0], me % 2, me, &comms[2]);
  MPI_Win_allocate(kMostBytes, 1, MPI_INFO_NULL, comms[0], &base, &window);
  snprintf(name, sizeof name, "wander-%s", argv[1]);
  MPI_File_open(comms[0], name, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);

  for (const int steps = atoi(argv[2]); step < steps; ++step) {
    const int from = draw(ranks), to = (from + 1 + draw(ranks - 1)) % ranks, kind = draw(12);
    delay(draw(ranks));
    if (kind < 6) message(from, to);
    if (kind == 6) errand(from, to);
    if (kind == 7) contend(from, to);
    if (kind == 8) MPI_File_write_at_all(file, me, data, 1, MPI_CHAR, MPI_STATUS_IGNORE);
    if (kind > 8) collective();
  }
  printf("rank %d has finished\n", me);
  MPI_Recv(NULL, 0, MPI_INT, (me + 1) % ranks, 32000, comms[0], MPI_STATUS_IGNORE);
  return 1;
}

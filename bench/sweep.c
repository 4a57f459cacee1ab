// Times one pattern of communication at several sizes.
//
//     mpirun -n 2 sweep PATTERN BYTES...
//
// Prints a line of bytes and microseconds for each size. As in a real program, each payload is
// written before it is sent and read after it has come, and a wrong one ends the job.
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kLineBytes = 64, kWindow = 16, kThreads = 2, kBatches = 5 };
static const double kBatchSeconds = 0.004;

struct Work {
  MPI_Comm comm;
  unsigned char* out;
  unsigned char* in;
  int bytes;
  long turns;
};

static int rank, size;

static void check(const unsigned char* data, size_t bytes, unsigned char wanted) {
  unsigned char wrong = data[bytes - 1] ^ wanted;
  for (size_t at = 0; at < bytes; at += kLineBytes) wrong |= data[at] ^ wanted;
  if (wrong == 0) return;
  fprintf(stderr, "sweep: rank %d got a wrong payload of %zu bytes\n", rank, bytes);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// One way.
static void latency(const struct Work* work, unsigned char turn) {
  if (rank > 1) return;
  if (rank == turn % 2) {
    MPI_Send(memset(work->out, turn, work->bytes), work->bytes, MPI_BYTE, !rank, 0, work->comm);
  } else {
    MPI_Recv(work->in, work->bytes, MPI_BYTE, !rank, 0, work->comm, MPI_STATUS_IGNORE);
    check(work->in, work->bytes, turn);
  }
}

static void stream(const struct Work* work, unsigned char turn) {
  if (rank > 1) return;
  MPI_Request requests[kWindow];
  MPI_Status statuses[kWindow];
  for (size_t index = 0; index < kWindow; ++index) {
    const size_t at = index * work->bytes;
    if (rank == 0) {
      MPI_Isend(memset(work->out + at, turn, work->bytes), work->bytes, MPI_BYTE, 1, 0, work->comm,
                &requests[index]);
    } else {
      MPI_Irecv(work->in + at, work->bytes, MPI_BYTE, 0, 0, work->comm, &requests[index]);
    }
  }
  MPI_Waitall(kWindow, requests, statuses);
  if (rank == 1) check(work->in, (size_t)kWindow * work->bytes, turn);
}

static void bcast(const struct Work* work, unsigned char turn) {
  const int root = turn % size;
  if (rank == root) memset(work->in, turn, work->bytes);
  MPI_Bcast(work->in, work->bytes, MPI_BYTE, root, work->comm);
  check(work->in, work->bytes, turn);
}

static void allreduce(const struct Work* work, unsigned char turn) {
  const int count = (work->bytes + 3) / 4;
  memset(work->out, rank == size - 1 ? turn : 0, 4 * (size_t)count);
  MPI_Allreduce(work->out, work->in, count, MPI_UNSIGNED, MPI_SUM, work->comm);
  check(work->in, work->bytes, turn);
}

static void allgather(const struct Work* work, unsigned char turn) {
  memset(work->out, turn, work->bytes);
  MPI_Allgather(work->out, work->bytes, MPI_BYTE, work->in, work->bytes, MPI_BYTE, work->comm);
  check(work->in, (size_t)size * work->bytes, turn);
}

static void alltoall(const struct Work* work, unsigned char turn) {
  memset(work->out, turn, (size_t)size * work->bytes);
  MPI_Alltoall(work->out, work->bytes, MPI_BYTE, work->in, work->bytes, MPI_BYTE, work->comm);
  check(work->in, (size_t)size * work->bytes, turn);
}

static const struct Pattern {
  const char* name;
  void (*step)(const struct Work*, unsigned char turn);
  int messages;  // that a step is timed as
  int blocks;    // in each buffer; 0 for one for each rank
  int threads;   // each with a communicator of its own
} kPatterns[] =
    {
        {"latency", latency, 1, 1, 1},
        {"stream", stream, kWindow, kWindow, 1},
        {"threads", stream, kWindow* kThreads, kWindow, kThreads},
        {"bcast", bcast, 1, 1, 1},
        {"allreduce", allreduce, 1, 1, 1},
        {"allgather", allgather, 1, 0, 1},
        {"alltoall", alltoall, 1, 0, 1},
},
  *pattern;

static void* run_turns(void* argument) {
  const struct Work* work = argument;
  for (long turn = 0; turn < work->turns; ++turn) pattern->step(work, (unsigned char)turn);
  return NULL;
}

// The slowest rank's.
static double batch_seconds(struct Work* works, long turns) {
  pthread_t threads[kThreads];
  for (int thread = 0; thread < pattern->threads; ++thread) works[thread].turns = turns;
  MPI_Barrier(MPI_COMM_WORLD);
  double seconds = -MPI_Wtime();
  for (int thread = 1; thread < pattern->threads; ++thread) {
    pthread_create(&threads[thread], NULL, run_turns, &works[thread]);
  }
  run_turns(&works[0]);
  for (int thread = 1; thread < pattern->threads; ++thread) pthread_join(threads[thread], NULL);
  seconds += MPI_Wtime();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

static int by_value(const void* one, const void* other) {
  return (*(const double*)one > *(const double*)other) -
         (*(const double*)one < *(const double*)other);
}

static double microseconds(struct Work* works, int bytes) {
  const size_t room_bytes = (size_t)(pattern->blocks > 0 ? pattern->blocks : size) * bytes + 4;
  for (int thread = 0; thread < pattern->threads; ++thread) {
    struct Work* work = &works[thread];
    *work = (struct Work){work->comm, malloc(room_bytes), malloc(room_bytes), bytes};
    if (work->out == NULL || work->in == NULL) {
      fprintf(stderr, "sweep: there is no memory for %zu bytes\n", room_bytes);
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
  }
  // One long batch may have paid for pages and connections, or have lost its core for a while.
  long turns = 2;
  for (int long_batches = 0; long_batches < 2;) {
    long_batches = batch_seconds(works, turns) < kBatchSeconds ? 0 : long_batches + 1;
    if (long_batches == 0) turns *= 2;
  }
  double seconds[kBatches];
  for (int batch = 0; batch < kBatches; ++batch) seconds[batch] = batch_seconds(works, turns);
  qsort(seconds, kBatches, sizeof seconds[0], by_value);
  for (int thread = 0; thread < pattern->threads; ++thread) {
    free(works[thread].out);
    free(works[thread].in);
  }
  return seconds[kBatches / 2] / (double)turns / pattern->messages * 1e6;
}

static const struct Pattern* pattern_named(const char* name) {
  for (size_t index = 0; index < sizeof kPatterns / sizeof kPatterns[0]; ++index) {
    if (strcmp(name, kPatterns[index].name) == 0) return &kPatterns[index];
  }
  return NULL;
}

int main(int argc, char** argv) {
  pattern = argc > 2 ? pattern_named(argv[1]) : NULL;
  for (int index = 2; index < argc; ++index) pattern = atoi(argv[index]) > 0 ? pattern : NULL;
  const int level = pattern && pattern->threads > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, level, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (pattern == NULL || size < 2 || provided < level) {
    if (rank == 0) {
      fputs(
          "usage: sweep latency|stream|threads|bcast|allreduce|allgather|alltoall BYTES...\n"
          "It needs two ranks or more, and MPI_THREAD_MULTIPLE for `threads`.\n",
          stderr);
    }
    MPI_Finalize();
    return 2;
  }

  struct Work works[kThreads] = {{MPI_COMM_WORLD}};
  for (int thread = 1; thread < pattern->threads; ++thread) {
    MPI_Comm_dup(MPI_COMM_WORLD, &works[thread].comm);
  }
  for (int index = 2; index < argc; ++index) {
    const double time = microseconds(works, atoi(argv[index]));
    if (rank == 0) printf("%s %.4f\n", argv[index], time);
    fflush(stdout);
  }
  for (int thread = 1; thread < pattern->threads; ++thread) MPI_Comm_free(&works[thread].comm);
  MPI_Finalize();
  return 0;
}

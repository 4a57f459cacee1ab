// Threads communicate at once: on a communicator each, and all on one.
// ranks: 1 2 3
// breaks rules of: buffering
// also with: WEFT_SPIN_US=0
#include <pthread.h>

#include "check.h"

enum { kThreads = 6, kRounds = 300, kLongest = 200000, kSharedTag = 1000 };
static MPI_Comm comms[kThreads];
static int left, right;
static long long sums[kThreads];

static void pass_round(MPI_Comm comm, int tag, unsigned char* out, unsigned char* in) {
  for (int round = 0; round < kRounds; ++round) {
    const int bytes = round % 50 == 0 ? kLongest : round;
    MPI_Request requests[2];
    fill_pattern(out, bytes, round + tag);
    MPI_Isend(out, bytes, MPI_BYTE, right, tag, comm, &requests[0]);
    MPI_Irecv(in, bytes, MPI_BYTE, left, tag, comm, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK(has_pattern(in, bytes, round + tag));
  }
}

static void* work(void* argument) {
  const int thread = (int)((MPI_Comm*)argument - comms);
  unsigned char* memory = malloc(2 * (size_t)kLongest);
  pass_round(comms[thread], 0, memory, memory + kLongest);
  pass_round(MPI_COMM_WORLD, thread, memory, memory + kLongest);
  free(memory);

  // A matched probe gives each message to exactly one thread.
  for (int round = 0; round < kRounds; ++round) {
    int value = thread * kRounds + round;
    MPI_Message message;
    MPI_Send(&value, 1, MPI_INT, right, kSharedTag, MPI_COMM_WORLD);
    MPI_Mprobe(MPI_ANY_SOURCE, kSharedTag, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    sums[thread] += value;
  }
  for (int round = 0; round < 20; ++round) {
    int total = 0;
    MPI_Allreduce(&round, &total, 1, MPI_INT, MPI_SUM, comms[thread]);
    CHECK_EQ(total, round * size_of(comms[thread]));
  }
  return NULL;
}

static void* send_even(void* even) {
  static const int numbers[4] = {1, 2, 3, 4};
  MPI_Ssend(numbers, 1, *(MPI_Datatype*)even, 0, 0, MPI_COMM_SELF);
  return NULL;
}

static void a_blocked_send_outlives_its_type(void) {
  MPI_Datatype even;
  MPI_Type_vector(2, 1, 2, MPI_INT, &even);
  MPI_Type_commit(&even);
  pthread_t sender;
  pthread_create(&sender, NULL, send_even, &even);
  MPI_Probe(0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  MPI_Type_free(&even);
  int got[2] = {0, 0};
  MPI_Recv(got, 2, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  pthread_join(sender, NULL);
  CHECK(got[0] == 1 && got[1] == 3);
}

int main(int argc, char** argv) {
  int provided = MPI_THREAD_SINGLE;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  CHECK_EQ(provided, MPI_THREAD_MULTIPLE);
  const int size = size_of(MPI_COMM_WORLD);
  left = (rank_in(MPI_COMM_WORLD) + size - 1) % size;
  right = (rank_in(MPI_COMM_WORLD) + 1) % size;

  pthread_t threads[kThreads];
  for (int thread = 0; thread < kThreads; ++thread) MPI_Comm_dup(MPI_COMM_WORLD, &comms[thread]);
  for (int thread = 0; thread < kThreads; ++thread)
    pthread_create(&threads[thread], NULL, work, &comms[thread]);
  long long sum = 0;
  for (int thread = 0; thread < kThreads; ++thread) {
    pthread_join(threads[thread], NULL);
    sum += sums[thread];
    MPI_Comm_free(&comms[thread]);
  }
  CHECK_EQ(sum, kThreads * kRounds * (kThreads * kRounds - 1) / 2);
  a_blocked_send_outlives_its_type();
  return MPI_Finalize();
}

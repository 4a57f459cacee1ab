// A rank that sleeps is not woken by each of the ranks that pass through a collective meanwhile.
// ranks: 96
// labels: heavy
#include <sys/resource.h>

#include "check.h"

static int word, words[96];

static void barrier(void) { MPI_Barrier(MPI_COMM_WORLD); }
static void bcast(void) { MPI_Bcast(&word, 1, MPI_INT, 0, MPI_COMM_WORLD); }
static void reduce(void) { MPI_Reduce(&word, words, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD); }
static void gather(void) { MPI_Gather(&word, 1, MPI_INT, words, 1, MPI_INT, 0, MPI_COMM_WORLD); }

static void shift(void) {
  const int rank = rank_in(MPI_COMM_WORLD);
  const int size = size_of(MPI_COMM_WORLD);
  MPI_Sendrecv(NULL, 0, MPI_INT, (rank + 1) % size, 0, NULL, 0, MPI_INT, (rank + size - 1) % size,
               0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static long sleeps(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nvcsw;
}

static void check_sleeps(void (*first)(void), void (*second)(void)) {
  enum { kTurns = 20, kWaitsPerTurn = 2, kMostSleepsPerWait = 3 };  // one of them is the bell's nap
  long count = -sleeps();
  for (int turn = 0; turn < kTurns; ++turn) {
    first();
    second();
  }
  count += sleeps();
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  CHECK(count <= (long)size_of(MPI_COMM_WORLD) * kTurns * kWaitsPerTurn * kMostSleepsPerWait);
}

int main(void) {
  setenv("WEFT_SPIN_US", "0", 1);
  MPI_Init(NULL, NULL);
  for (int turn = 0; turn < 20; ++turn) barrier();  // for a board
  check_sleeps(barrier, shift);
  check_sleeps(bcast, shift);
  check_sleeps(bcast, bcast);
  check_sleeps(reduce, bcast);
  check_sleeps(gather, barrier);
  check_sleeps(gather, gather);
  return MPI_Finalize();
}

// Sends and receives 8 bytes where neither has to wait, for callgrind to count the instructions:
//   mpirun -n 2 valgrind --tool=callgrind --toggle-collect='counted_*' ./instructions
// Rank 0's count is that of 6,400 sends, and rank 1's of as many receives, with the loop around
// them.
#include <mpi.h>
#include <sched.h>

enum { kBatch = 64, kWarmBatches = 10, kBatches = 100 };

static double values[kBatch];

static inline __attribute__((always_inline)) void move_batch(int rank) {
  if (rank == 0) {
    for (int i = 0; i < kBatch; ++i) MPI_Send(&values[i], 1, MPI_DOUBLE, 1, i, MPI_COMM_WORLD);
  } else {
    for (int i = 0; i < kBatch; ++i)
      MPI_Recv(&values[i], 1, MPI_DOUBLE, 0, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

__attribute__((noinline)) void counted_batch(int rank) { move_batch(rank); }

// The ranks take turns through a word of shared memory: a call that waited would take the messages
// out of their ring.
int main(void) {
  int rank = 0;
  int unit = 0;
  MPI_Aint bytes = 0;
  _Atomic int* turn = 0;
  MPI_Win window;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_allocate_shared(sizeof *turn, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &turn, &window);
  MPI_Win_shared_query(window, 0, &bytes, &unit, &turn);
  if (rank == 0) *turn = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  for (int batch = 0; batch < kWarmBatches + kBatches; ++batch) {
    for (int i = 0; i < kBatch; ++i) values[i] = rank == 0 ? batch + i : -1;
    while (*turn != 2 * batch + rank) sched_yield();
    batch < kWarmBatches ? move_batch(rank) : counted_batch(rank);
    ++*turn;
    for (int i = 0; i < kBatch; ++i) {
      if (values[i] != batch + i) MPI_Abort(MPI_COMM_WORLD, 1);
    }
  }
  MPI_Win_free(&window);
  return MPI_Finalize();
}

// RUN: -n 3
// STATUS: 35
// SAYS: rank 2 holds the lock on rank 1 of window #
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win win;
  MPI_Win_create(&value, sizeof value, sizeof value, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  if (rank == 2) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
  MPI_Barrier(MPI_COMM_WORLD);
  // HERE: ranks 0 and 1 MPI_Win_lock_all(rank=1, window #...)
  if (rank != 2) MPI_Win_lock_all(0, win);
  // HERE: rank 2 MPI_Barrier(MPI_COMM_WORLD)
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}

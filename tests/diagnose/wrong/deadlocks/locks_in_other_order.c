// ALSO: tcp fabric hosts
// STATUS: 35
// SAYS: deadlock: ranks 0 and 1 wait for each other
// SAYS: rank 1 holds the lock on rank 1 of table
#include <mpi.h>

int main(void) {
  int rank, value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win win;
  int* base;
  MPI_Win_allocate(sizeof value, sizeof value, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
  MPI_Win_set_name(win, "table");
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
  MPI_Barrier(MPI_COMM_WORLD);
  // HERE: rank 0 MPI_Win_lock(rank=1, table)
  // HERE: rank 1 MPI_Win_lock(rank=0, table)
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1 - rank, 0, win);
  MPI_Finalize();
}

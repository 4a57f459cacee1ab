// RUN: -n 2 --check
// SAYS: a send buffer was changed
#include <mpi.h>

int main(void) {
  int rank;
  int value = 0, cell;
  MPI_Win win;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(0, win);
  // HERE: rank 0 MPI_Put ... began to send
  if (rank == 0) MPI_Put(&value, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
  ++value;
  // HERE: rank 0 MPI_Win_fence ... finds other data
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
  MPI_Finalize();
}
